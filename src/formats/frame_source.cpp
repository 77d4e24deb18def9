#include "formats/frame_source.hpp"

namespace carom {

void FrameIndex::add_frame(std::optional<double> time, std::optional<double> step) {
  ++frames;
  if (time) times.push_back(*time);
  if (step) steps.push_back(*step);
}

}  // namespace carom
