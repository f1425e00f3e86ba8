// What differs between processors. Each port defines the same names.
#pragma once

#if defined(__x86_64__)
#include "agent/platform/cpu_x86_64.h"
#elif defined(__aarch64__)
#include "agent/platform/cpu_aarch64.h"
#else
#error "hperf runs on x86-64 and AArch64"
#endif
