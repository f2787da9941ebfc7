# Collision-monitor zones for people, on Humble. `ultrasonic nav2` merges them into Nav2's file.
# Points are metres from the base, for a robot of up to 0.25 m radius at up to 0.5 m/s.

# Humble's monitor ignores a silent source. The stale costmap halts the controller instead, and
# this many seconds later the smoother brakes.
velocity_smoother:
  ros__parameters:
    velocity_timeout: 0.25

# Humble's bringup has no monitor: start one, and let the base listen to cmd_vel_safe. Its zones
# listen to every source, so the lidar is not one.
collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: cmd_vel
    cmd_vel_out_topic: cmd_vel_safe
    transform_tolerance: 0.2
    # Longer than the halt above takes, so that nobody is forgotten while the robot still drives.
    source_timeout: 3.0
    polygons: [ultrasonic_stop, ultrasonic_slow]
    observation_sources: [ultrasonic_people]
    ultrasonic_people:
      type: pointcloud
      topic: /ultrasonic/people_cloud
      min_height: 0.05
      max_height: 2.2
    ultrasonic_stop:
      type: polygon
      action_type: stop
      max_points: 3
      points: [0.9, 0.4, 0.9, -0.4, 0.0, -0.4, 0.0, 0.4]
    ultrasonic_slow:
      type: polygon
      action_type: slowdown
      slowdown_ratio: 0.5
      max_points: 3
      points: [1.8, 0.8, 1.8, -0.8, 0.0, -0.8, 0.0, 0.8]
