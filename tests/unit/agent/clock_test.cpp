#include "agent/platform/clock.h"

#include <gtest/gtest.h>

#include <string>

namespace hperf {
namespace {

TEST(Clock, OnlyAWholeNameIsTheCycleCounter) {
  const std::string name = kCycleClockSource;
  EXPECT_TRUE(lists_cycle_clock(name + " hpet \n"));
  EXPECT_TRUE(lists_cycle_clock("kvm-clock " + name + "\n"));
  EXPECT_FALSE(lists_cycle_clock("hyperv_clocksource_" + name + "_page " + name + "-early acpi_pm \n"));
}

}  // namespace
}  // namespace hperf
