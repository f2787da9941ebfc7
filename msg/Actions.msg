# What people are doing at one ping. Somebody only just found has no entry yet.

std_msgs/Header header
string[] classes
Action[] actions
