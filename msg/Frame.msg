# All that perception needs from one ping. It passes between this package's nodes and may change
# in any release: record `echo` instead.

std_msgs/Header header
uint64 sequence
Rig rig
float64 cell_size  # metres of range per cell
float32[] echoes   # the compressed echo from straight ahead: real and imaginary part per cell
float32[] image    # the sound image, row by row; empty if there is none
bool has_points
float32[] points   # x, y, z, intensity and snr per point, in the sensor's frame
bool has_moving
float32[] moving   # likewise, with four more fields, for what departs from the usual echo
float32[] wave     # a single microphone's reflected wave; empty for an array
string fault       # why this ping cannot show whether anybody is there, or empty
uint8 foreign      # signs of another sensor, as flags
