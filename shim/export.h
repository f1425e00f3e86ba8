#pragma once

#define HPERF_EXPORT [[gnu::visibility("default")]]
