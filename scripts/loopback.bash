# Keep DDS on this machine, in a domain of its own. Humble reads the second variable.
export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST ROS_DOMAIN_ID=$((20 + $$ % 60))
unset ROS_STATIC_PEERS ROS_DISCOVERY_SERVER
[[ ${ROS_DISTRO:-} != humble ]] || export ROS_LOCALHOST_ONLY=1
