# A frame with the people in it. It passes between this package's nodes and may change in any
# release.

Frame frame                # without its image
geometry_msgs/Pose sensor  # in odom
Person[] people
