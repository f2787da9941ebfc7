# Everybody tracked at one ping. An empty list means that the sensor listened and found nobody.
# Format 1.

std_msgs/Header header  # the ping's stamp, and odom
Person[] people
