# Format 1.

uint32 id         # as in People
string label      # the class with the highest score
float32[] scores  # one per entry of Actions.classes; they sum to 1
