cmake_minimum_required(VERSION 3.16)
project(ultrasonic_perception)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB messages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} msg/*.msg)
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES geometry_msgs std_msgs)

ament_get_python_install_dir(python_dir)
install(
  DIRECTORY
    human_perception ultrasonic_beamformer ultrasonic_core
    ultrasonic_driver ultrasonic_lab ultrasonic_sim
  DESTINATION ${python_dir}
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY msg DESTINATION ${python_dir}/ultrasonic_core)
install(DIRECTORY config/nav2 DESTINATION ${python_dir}/ultrasonic_lab)
install(DIRECTORY config launch urdf DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# Each executable names the Python that built it, so launched nodes use that environment.
function(install_executable name module destination)
  configure_file(scripts/executable.in executables/${name} @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/executables/${name} DESTINATION ${destination})
endfunction()
install_executable(driver ultrasonic_driver.node lib/${PROJECT_NAME})
install_executable(simulator ultrasonic_sim.node lib/${PROJECT_NAME})
install_executable(beamformer ultrasonic_beamformer.node lib/${PROJECT_NAME})
install_executable(segmentation human_perception.segmentation.node lib/${PROJECT_NAME})
install_executable(action human_perception.action.node lib/${PROJECT_NAME})
install_executable(detections human_perception.detections_node lib/${PROJECT_NAME})
install_executable(pipeline ultrasonic_lab.pipeline_node lib/${PROJECT_NAME})
install_executable(monitor ultrasonic_lab.monitor_node lib/${PROJECT_NAME})
install_executable(ultrasonic ultrasonic_lab.cli bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
