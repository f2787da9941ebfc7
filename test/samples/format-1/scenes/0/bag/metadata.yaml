rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 50000000
  files:
  - duration:
      nanoseconds: 50000000
    message_count: 10
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 0
  message_count: 10
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 0
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 2
    topic_metadata:
      name: /odom
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 2
    topic_metadata:
      name: /ultrasonic/truth/mask
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/Image
      type_description_hash: 
        RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
  - message_count: 2
    topic_metadata:
      name: /ultrasonic/truth/people
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ultrasonic_perception/msg/People
      type_description_hash: 
        RIHS01_767d3d29a32bdd84dfb376a6fcd96022a42364d4f42a93a9dee5a8867b10ffe6
  - message_count: 2
    topic_metadata:
      name: /ultrasonic/truth/actions
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ultrasonic_perception/msg/Actions
      type_description_hash: 
        RIHS01_d6f6a10499f3739fae738eb17cfa121a7266bb2195b0e13fc2bf5bd20ddb6a4d
  - message_count: 2
    topic_metadata:
      name: /ultrasonic/echo
      offered_qos_profiles: ''
      serialization_format: cdr
      type: ultrasonic_perception/msg/EchoArray
      type_description_hash: 
        RIHS01_bad5a7af17415961671e68382c10fd23eb81cbd9e5ea71d47860e98fc6e60114
  version: 8
