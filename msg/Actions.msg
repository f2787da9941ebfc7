# What people are doing at one ping. Somebody only just found has no entry yet.
# Format 1.

std_msgs/Header header
string[] classes
Action[] actions
