"""Conversion between our data and ROS messages, for rclpy and rosbags alike."""
