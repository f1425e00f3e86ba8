#pragma once

#define HPERF_EXPORT [[gnu::visibility("default")]]

// The rest of a wrapper whose quick way is to pass the call on. The wrapper ends by jumping to it, so it sees the
// wrapper's caller as its own, and the quick way saves no registers.
#if __has_cpp_attribute(gnu::noipa)
#define HPERF_REST_OF_WRAPPER [[gnu::noipa]]
#else
#define HPERF_REST_OF_WRAPPER [[gnu::noinline]]
#endif
