# A costmap layer of people, for Jazzy and Humble. `ultrasonic nav2` merges it into Nav2's file.
# It is only in the local costmap, which is what the controller steers by.
local_costmap:
  local_costmap:
    ros__parameters:
      plugins: [voxel_layer, ultrasonic_layer, inflation_layer]
      # A layer of its own, so that its clearing leaves the lidar's marks alone.
      ultrasonic_layer:
        plugin: "nav2_costmap_2d::ObstacleLayer"
        combination_method: 1
        min_obstacle_height: -5.0
        max_obstacle_height: 10.0
        observation_sources: people scan all_round
        people:
          topic: /ultrasonic/people_cloud
          data_type: PointCloud2
          # The cloud is in odom, so without this its ranges would count from odom's origin.
          sensor_frame: ultrasonic
          marking: true
          clearing: false
          min_obstacle_height: -5.0
          max_obstacle_height: 10.0
          obstacle_max_range: 3.5
          # Seconds of silence after which the costmap is stale, and Nav2 stops driving.
          expected_update_rate: 0.5
        scan:
          topic: /ultrasonic/scan
          data_type: LaserScan
          marking: false
          clearing: true
          inf_is_valid: true
          min_obstacle_height: -5.0
          max_obstacle_height: 10.0
          raytrace_max_range: 4.0
        # The scan reaches neither behind furniture nor out of its view, where marks would stay.
        all_round:
          topic: /ultrasonic/clearing_cloud
          data_type: PointCloud2
          sensor_frame: ultrasonic
          marking: false
          clearing: true
          min_obstacle_height: -5.0
          max_obstacle_height: 10.0
          raytrace_max_range: 6.5
