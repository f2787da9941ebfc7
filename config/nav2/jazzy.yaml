# Collision-monitor zones for people, on Jazzy. `ultrasonic nav2` merges them into Nav2's file.
# Points are metres from the base, for a robot of up to 0.25 m radius at up to 0.5 m/s.
collision_monitor:
  ros__parameters:
    polygons: [FootprintApproach, ultrasonic_stop, ultrasonic_slow]
    observation_sources: [scan, ultrasonic_people]
    ultrasonic_people:
      type: pointcloud
      topic: /ultrasonic/people_cloud
      min_height: 0.05
      max_height: 2.2
      # Seconds of silence after which the robot stops.
      source_timeout: 0.5
    ultrasonic_stop:
      type: velocity_polygon
      action_type: stop
      min_points: 4
      # Without this, the zone would also fire on the lidar's walls.
      sources_names: [ultrasonic_people]
      velocity_polygons: [towards, otherwise]
      towards:
        points: "[[0.9, 0.4], [0.9, -0.4], [0.0, -0.4], [0.0, 0.4]]"
        linear_min: 0.001
        linear_max: 10.0
        theta_min: -10.0
        theta_max: 10.0
      # The robot may still turn on the spot, and back away.
      otherwise:
        points: "[[0.001, 0.0], [0.0, 0.001], [0.0, -0.001]]"
        linear_min: -10.0
        linear_max: 0.001
        theta_min: -10.0
        theta_max: 10.0
    ultrasonic_slow:
      type: polygon
      action_type: slowdown
      slowdown_ratio: 0.5
      min_points: 4
      sources_names: [ultrasonic_people]
      points: "[[1.8, 0.8], [1.8, -0.8], [0.0, -0.8], [0.0, 0.8]]"
