<?xml version="1.0"?>
<!--
  A sensor's two frames. Launch with urdf:=true, and the driver takes its mount from them.

    <xacro:include filename="$(find ultrasonic_perception)/urdf/ultrasonic.urdf.xacro"/>
    <xacro:ultrasonic_sensor parent="base_link">
      <origin xyz="0.1 0 0.8" rpy="0 0 0"/>
    </xacro:ultrasonic_sensor>

  `name` is the launch's frame_id. `centre` is the mean of the profile's microphone positions.
  In a URDF, a positive pitch tilts the sensor down.
-->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="ultrasonic_sensor" params="parent name:=ultrasonic centre:='0 0 0' *origin">
    <link name="${name}">
      <visual>
        <origin xyz="-0.005 0 0.01"/>
        <geometry>
          <box size="0.01 0.04 0.06"/>
        </geometry>
      </visual>
    </link>
    <joint name="${name}_joint" type="fixed">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <xacro:insert_block name="origin"/>
    </joint>

    <link name="${name}_optical"/>
    <joint name="${name}_optical_joint" type="fixed">
      <parent link="${name}"/>
      <child link="${name}_optical"/>
      <origin xyz="${centre}" rpy="${-pi / 2} 0 ${-pi / 2}"/>
    </joint>
  </xacro:macro>
</robot>
