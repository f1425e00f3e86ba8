// How the agent runs the hperf program. It gets no preload and no input, and its stderr is the program's only where the
// agent itself may print. Exit status 0 means done.
#pragma once

namespace hperf::format {

// `hperf collect [--announce] RECORDING` writes the reports into Header::folder and removes the recording and any
// reference to it. With the flag it says in one line where they are and how to open them.
inline constexpr char kCollectCommand[] = "collect";
inline constexpr char kAnnounceFlag[] = "--announce";

// `hperf collect --retract RECORDING` removes that image's reports again, after an exec that failed.
inline constexpr char kRetractFlag[] = "--retract";

// `hperf select RECORDING MODULE_ID` applies the recording's patterns to the functions of a module. It writes uint64
// words to stdout: 1 if functions are excluded by default, else 0, and then the sorted run-time addresses of the
// others.
inline constexpr char kSelectCommand[] = "select";

// `hperf sites RECORDING MODULE_ID ADDRESS` writes to stdout the HookSites of the chunk of code that starts at that
// run-time address, in the order of their addresses.
inline constexpr char kSitesCommand[] = "sites";

}  // namespace hperf::format
