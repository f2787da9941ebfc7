# Format 1.

uint32 id                       # never used for anybody else while the node runs
uint8 mask_value                # this person's pixels in `mask`
geometry_msgs/Point position    # m, midway between pelvis and chest
geometry_msgs/Vector3 velocity  # m/s
float64[9] covariance           # m^2, of the position, row by row
float32 height                  # m, the top of the body in its present posture
float32 confidence              # from 0 to 1
