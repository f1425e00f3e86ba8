#pragma once

namespace hperf {

// The only code of this program that calls the hooks.
void run_instrumented_loop();

}  // namespace hperf
