// Measures what the hooks cost, by calling them around a function of its own on a tree that no report sees.
#pragma once

namespace hperf::agent {

// Before the first recorded call of the image. Call inside the agent, on an attached thread.
void calibrate_once();
// The same, ahead of a time when it cannot be done. It does not mark the image as instrumented.
void calibrate_ahead();

}  // namespace hperf::agent
