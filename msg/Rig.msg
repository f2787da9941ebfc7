# A sensor as installed. Every ping carries it, so a bag needs no side file.
# Format 1.

string profile            # the whole sensor profile as JSON; saved to a file, it is a valid profile
geometry_msgs/Pose mount  # the sensor's pose on the robot's base, whose origin is on the floor
float64 sound_speed       # m/s
