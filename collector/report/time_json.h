// The parts of a report that tell of CPU time, samples and waits.
#pragma once

#include <string>

#include "collector/model/thread_profile.h"

namespace hperf::report {

class JsonFile;
class JsonStream;

// As further members of the report.
void write_time_parts(const ThreadProfile& profile, JsonFile& out);

// False if the key is none of theirs. Times of events are left as offsets from the thread's start.
bool read_time_part(const std::string& key, JsonStream& stream, bool wants_timeline, ThreadProfile& profile);
// Once the whole report is read: checks their indices, and sets those times.
void link_time_parts(ThreadProfile& profile);

}  // namespace hperf::report
