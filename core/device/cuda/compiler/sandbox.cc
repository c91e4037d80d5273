// NVRTC prints any file that an #include names. Seccomp cannot see a path, so the calls that take
// one raise SIGSYS, and the handler asks the process outside. Unlike Landlock, this works on old
// kernels, and hides which files exist too.
#include "core/device/cuda/compiler/sandbox.h"

#include <sched.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>

#include "absl/strings/str_cat.h"
#include "core/base/descriptor.h"
#include "core/device/cuda/compiler/header_socket.h"

namespace gpugraph::cuda {
namespace {

constexpr const char* kAllowedCalls[] = {"brk",
                                         "clock_gettime",
                                         "close",
                                         "exit",
                                         "exit_group",
                                         "fstat",
                                         "futex",
                                         "getcwd",
                                         "getpid",
                                         "getrandom",
                                         "getrusage",
                                         "gettid",
                                         "gettimeofday",
                                         "lseek",
                                         "madvise",
                                         "mmap",
                                         "mprotect",
                                         "mremap",
                                         "munmap",
                                         "pread64",
                                         "read",
                                         "recvmsg",
                                         "rseq",
                                         "rt_sigaction",
                                         "rt_sigprocmask",
                                         "rt_sigreturn",
                                         "sched_getaffinity",
                                         "sched_yield",
                                         "set_robust_list",
                                         "sysinfo",
                                         "write",
                                         "writev"};
constexpr const char* kCallsWithPaths[] = {"open", "openat", "stat", "lstat", "newfstatat"};

int the_header_socket = -1;

// These return what the kernel would: a result, or a negative errno.
int64_t OpenHeader(uint64_t path) {
  const int file = AskForHeader(the_header_socket, reinterpret_cast<const char*>(path));
  return file < 0 ? -ENOENT : file;
}

int64_t StatDescriptor(int file, uint64_t status) {
  return syscall(SYS_fstat, file, status) == 0 ? 0 : -errno;
}

int64_t StatHeader(uint64_t path, uint64_t status) {
  const Descriptor file(OpenHeader(path));
  return file.valid() ? StatDescriptor(file.get(), status) : -ENOENT;
}

int64_t Emulate(int call, uint64_t first, uint64_t second, uint64_t third) {
  switch (call) {
    case SYS_openat:
      return OpenHeader(second);
    case SYS_newfstatat:  // glibc's fstat is this, with an empty path
      return *reinterpret_cast<const char*>(second) == '\0'
                 ? StatDescriptor(static_cast<int>(first), third)
                 : StatHeader(second, third);
    case SCMP_SYS(open):
      return OpenHeader(first);
    default:
      return StatHeader(first, second);
  }
}

void OnCallWithPath(int /*signal*/, siginfo_t* info, void* interrupted) {
  const int saved_errno = errno;
  mcontext_t& machine = static_cast<ucontext_t*>(interrupted)->uc_mcontext;
#if defined(__x86_64__)
  machine.gregs[REG_RAX] = Emulate(info->si_syscall, machine.gregs[REG_RDI], machine.gregs[REG_RSI],
                                   machine.gregs[REG_RDX]);
#elif defined(__aarch64__)
  machine.regs[0] = Emulate(info->si_syscall, machine.regs[0], machine.regs[1], machine.regs[2]);
#else
#error "CUDA runs on x86-64 and AArch64."
#endif
  errno = saved_errno;
}

// Returns 0, or a negative errno.
int LoadFilter() {
  // ENOSYS makes glibc fall back to an older call, as from clone3 to clone.
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(
      seccomp_init(SCMP_ACT_ERRNO(ENOSYS)), seccomp_release);
  int error = 0;
  const auto add = [&](uint32_t action, const char* call, auto... conditions) {
    if (error != 0) return;
    error = seccomp_rule_add(filter.get(), action, seccomp_syscall_resolve_name(call),
                             sizeof...(conditions), conditions...);
  };
  for (const char* call : kAllowedCalls) add(SCMP_ACT_ALLOW, call);
  for (const char* call : kCallsWithPaths) add(SCMP_ACT_TRAP, call);
  // Threads, but no process.
  add(SCMP_ACT_ALLOW, "clone", scmp_arg_cmp{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD});
  // NVRTC lifts the limit on its own stack.
  add(SCMP_ACT_ALLOW, "prlimit64", scmp_arg_cmp{0, SCMP_CMP_EQ, 0},
      scmp_arg_cmp{1, SCMP_CMP_EQ, RLIMIT_STACK});
  // For abort.
  add(SCMP_ACT_ALLOW, "tgkill", scmp_arg_cmp{0, SCMP_CMP_EQ, static_cast<uint64_t>(getpid())});
  return error != 0 ? error : seccomp_load(filter.get());
}

// It never raises a limit that the daemon was given.
bool Lower(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  return setrlimit(resource, &limit) == 0;
}

}  // namespace

absl::Status EnterSandbox(int header_socket, uint64_t memory_bytes) {
  the_header_socket = header_socket;
  struct sigaction action = {};
  action.sa_sigaction = OnCallWithPath;
  action.sa_flags = SA_SIGINFO;
  const bool prepared = sigaction(SIGSYS, &action, nullptr) == 0 && Lower(RLIMIT_CORE, 0) &&
                        Lower(RLIMIT_FSIZE, memory_bytes) && Lower(RLIMIT_AS, memory_bytes);
  const int error = prepared ? -LoadFilter() : errno;
  if (error == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat("The compiler runs only under a seccomp filter, which this host refuses: ",
                   std::strerror(error), ". Send PTX or a cubin."));
}

}  // namespace gpugraph::cuda
