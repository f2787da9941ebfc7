# A frame with the people in it. It passes between this package's nodes and may change in any
# release.

Frame frame                # without its image
string frame_id            # what the robot calls its odom
geometry_msgs/Pose sensor  # in that frame
Person[] people
