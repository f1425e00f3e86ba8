// libc's calls that may block, other than those for locks and conditions. Each row is a result, a name, the parameters
// and the arguments.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

// clang-format off
// On the descriptor `file`, which is usually ready.
#define HPERF_IO_FUNCTIONS(X) \
  X(ssize_t, read, (int file, void* to, size_t size), (file, to, size)) \
  X(ssize_t, __read_chk, (int file, void* to, size_t size, size_t room), (file, to, size, room)) \
  X(ssize_t, write, (int file, const void* from, size_t size), (file, from, size)) \
  X(ssize_t, readv, (int file, const iovec* parts, int count), (file, parts, count)) \
  X(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count)) \
  HPERF_IO_AT_OFFSET(X, ) HPERF_IO_AT_OFFSET(X, 64) \
  X(ssize_t, preadv2, (int file, const iovec* parts, int count, off_t at, int flags), (file, parts, count, at, flags)) \
  X(ssize_t, preadv64v2, (int file, const iovec* parts, int count, off_t at, int flags), (file, parts, count, at, flags)) \
  X(ssize_t, pwritev2, (int file, const iovec* parts, int count, off_t at, int flags), (file, parts, count, at, flags)) \
  X(ssize_t, pwritev64v2, (int file, const iovec* parts, int count, off_t at, int flags), (file, parts, count, at, flags)) \
  X(ssize_t, recv, (int file, void* to, size_t size, int flags), (file, to, size, flags)) \
  X(ssize_t, __recv_chk, (int file, void* to, size_t size, size_t room, int flags), (file, to, size, room, flags)) \
  X(ssize_t, recvfrom, (int file, void* to, size_t size, int flags, sockaddr* peer, socklen_t* length), \
    (file, to, size, flags, peer, length)) \
  X(ssize_t, __recvfrom_chk, (int file, void* to, size_t size, size_t room, int flags, sockaddr* peer, \
    socklen_t* length), (file, to, size, room, flags, peer, length)) \
  X(ssize_t, recvmsg, (int file, msghdr* message, int flags), (file, message, flags)) \
  X(int, recvmmsg, (int file, mmsghdr* messages, unsigned count, int flags, timespec* limit), \
    (file, messages, count, flags, limit)) \
  X(ssize_t, send, (int file, const void* from, size_t size, int flags), (file, from, size, flags)) \
  X(ssize_t, sendto, (int file, const void* from, size_t size, int flags, const sockaddr* peer, socklen_t length), \
    (file, from, size, flags, peer, length)) \
  X(ssize_t, sendmsg, (int file, const msghdr* message, int flags), (file, message, flags)) \
  X(int, sendmmsg, (int file, mmsghdr* messages, unsigned count, int flags), (file, messages, count, flags)) \
  X(ssize_t, splice, (int file, off64_t* from, int target, off64_t* to, size_t size, unsigned flags), \
    (file, from, target, to, size, flags)) \
  X(ssize_t, copy_file_range, (int file, off64_t* from, int target, off64_t* to, size_t size, unsigned flags), \
    (file, from, target, to, size, flags)) \
  X(int, eventfd_read, (int file, eventfd_t* value), (file, value)) \
  X(int, connect, (int file, const sockaddr* peer, socklen_t length), (file, peer, length)) \
  X(int, accept, (int file, sockaddr* peer, socklen_t* length), (file, peer, length)) \
  X(int, accept4, (int file, sockaddr* peer, socklen_t* length, int flags), (file, peer, length, flags)) \
  X(int, fsync, (int file), (file)) \
  X(int, fdatasync, (int file), (file)) \
  X(int, syncfs, (int file), (file)) \
  X(int, sync_file_range, (int file, off64_t at, off64_t size, unsigned flags), (file, at, size, flags)) \
  X(int, flock, (int file, int operation), (file, operation))

#define HPERF_IO_AT_OFFSET(X, bits) \
  X(ssize_t, pread##bits, (int file, void* to, size_t size, off_t at), (file, to, size, at)) \
  X(ssize_t, __pread##bits##_chk, (int file, void* to, size_t size, off_t at, size_t room), (file, to, size, at, room)) \
  X(ssize_t, pwrite##bits, (int file, const void* from, size_t size, off_t at), (file, from, size, at)) \
  X(ssize_t, preadv##bits, (int file, const iovec* parts, int count, off_t at), (file, parts, count, at)) \
  X(ssize_t, pwritev##bits, (int file, const iovec* parts, int count, off_t at), (file, parts, count, at)) \
  X(ssize_t, sendfile##bits, (int file, int source, off_t* at, size_t size), (file, source, at, size))

// On `count` descriptors.
#define HPERF_POLLING_FUNCTIONS(X) \
  X(int, poll, (pollfd* files, nfds_t count, int limit), (files, count, limit)) \
  X(int, __poll_chk, (pollfd* files, nfds_t count, int limit, size_t room), (files, count, limit, room)) \
  X(int, ppoll, (pollfd* files, nfds_t count, const timespec* limit, const sigset_t* mask), (files, count, limit, mask)) \
  X(int, __ppoll_chk, (pollfd* files, nfds_t count, const timespec* limit, const sigset_t* mask, size_t room), \
    (files, count, limit, mask, room)) \
  X(int, select, (int count, fd_set* in, fd_set* out, fd_set* other, timeval* limit), (count, in, out, other, limit)) \
  X(int, pselect, (int count, fd_set* in, fd_set* out, fd_set* other, const timespec* limit, const sigset_t* mask), \
    (count, in, out, other, limit, mask)) \
  X(int, epoll_wait, (int set, epoll_event* events, int count, int limit), (set, events, count, limit)) \
  X(int, epoll_pwait, (int set, epoll_event* events, int count, int limit, const sigset_t* mask), \
    (set, events, count, limit, mask)) \
  X(int, epoll_pwait2, (int set, epoll_event* events, int count, const timespec* limit, const sigset_t* mask), \
    (set, events, count, limit, mask))

#define HPERF_JOINING_FUNCTIONS(X) \
  X(int, pthread_join, (pthread_t thread, void** result), (thread, result)) \
  X(int, pthread_timedjoin_np, (pthread_t thread, void** result, const timespec* until), (thread, result, until)) \
  X(int, pthread_clockjoin_np, (pthread_t thread, void** result, clockid_t clock, const timespec* until), \
    (thread, result, clock, until)) \
  X(int, thrd_join, (thrd_t thread, int* result), (thread, result)) \
  X(pid_t, wait, (int* status), (status)) \
  X(pid_t, waitpid, (pid_t child, int* status, int options), (child, status, options)) \
  X(pid_t, wait3, (int* status, int options, rusage* usage), (status, options, usage)) \
  X(pid_t, wait4, (pid_t child, int* status, int options, rusage* usage), (child, status, options, usage)) \
  X(int, waitid, (idtype_t kind, id_t id, siginfo_t* info, int options), (kind, id, info, options)) \
  X(int, pclose, (FILE* stream), (stream))

#define HPERF_SLEEPING_FUNCTIONS(X) \
  X(unsigned, sleep, (unsigned seconds), (seconds)) \
  X(int, usleep, (useconds_t microseconds), (microseconds)) \
  X(int, nanosleep, (const timespec* length, timespec* left), (length, left)) \
  X(int, clock_nanosleep, (clockid_t clock, int flags, const timespec* length, timespec* left), \
    (clock, flags, length, left)) \
  X(int, thrd_sleep, (const timespec* length, timespec* left), (length, left)) \
  X(int, pause, (), ()) \
  X(int, sigsuspend, (const sigset_t* mask), (mask)) \
  X(int, sigwait, (const sigset_t* set, int* number), (set, number)) \
  X(int, sigwaitinfo, (const sigset_t* set, siginfo_t* info), (set, info)) \
  X(int, sigtimedwait, (const sigset_t* set, siginfo_t* info, const timespec* limit), (set, info, limit))

#define HPERF_BLOCKING_FUNCTIONS(X) \
  HPERF_IO_FUNCTIONS(X) HPERF_POLLING_FUNCTIONS(X) HPERF_JOINING_FUNCTIONS(X) HPERF_SLEEPING_FUNCTIONS(X)
// clang-format on
