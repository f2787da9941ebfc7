# One ping, from its emission to the end of the range gate, without DC or audible sound.
# Format 1.

std_msgs/Header header  # the moment of emission, and the sensor's frame
uint64 sequence         # counts periods, so it skips where a ping was not heard
Rig rig
float64 sample_rate     # Hz
uint16 channels
float32 scale           # samples times scale is a share of the converter's full scale
int16[] samples         # all of channel 0, then all of channel 1, and so on
