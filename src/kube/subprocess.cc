#include "kube/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

#include "base/clock.h"
#include "syntax/limits.h"

namespace stowage {
namespace {

std::vector<std::string> EnvironmentWith(const std::vector<Label>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry) entries.emplace_back(*entry);
  for (const Label& variable : added) {
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(variable.key + '='); });
    entries.push_back(variable.key + '=' + variable.value);
  }
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& each) { return each.data(); });
  return pointers;
}

Result<pid_t> Spawn(Program& program, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!program.reads_stdin) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

  // The daemon blocks the signals that end it. The child must not inherit that.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::vector<std::string> environment = EnvironmentWith(program.env);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.argv[0].c_str(), &actions, &attributes,
                                 NullTerminated(program.argv).data(), NullTerminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return Fail("cannot be started: {}", std::generic_category().message(error));
  return child;
}

// How long a program may go on.
struct Allowance {
  Duration time_limit;
  std::stop_token stop;
  Instant deadline = Clock::now() + time_limit;

  Result<> Check() const {
    if (stop.stop_requested()) return Fail("was stopped");
    if (Clock::now() >= deadline) return Fail("gave no answer within {} seconds", Seconds(time_limit));
    return {};
  }
};

Result<std::string> ReadToEnd(int input, const Allowance& allowance) {
  constexpr int kPollMillis = 100;
  std::string text;
  std::array<char, 4096> buffer{};
  while (text.size() <= limits::kMiB) {
    STOWAGE_TRY(allowance.Check());
    pollfd readable{.fd = input, .events = POLLIN};
    const int ready = poll(&readable, 1, kPollMillis);
    if (ready == 0) continue;
    const ssize_t count = ready < 0 ? -1 : read(input, buffer.data(), buffer.size());
    if (count == 0) return text;
    if (count > 0) text.append(buffer.data(), static_cast<size_t>(count));
    if (count < 0 && errno != EINTR) return Fail("cannot be read: {}", std::generic_category().message(errno));
  }
  return Fail("printed over 1 MiB");
}

Result<std::string> Collect(pid_t child, int input, const Allowance& allowance) {
  Result<std::string> text = ReadToEnd(input, allowance);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    // It may close its output and still hang.
    if (const Result<> allowed = allowance.Check(); text && !allowed) text = Fail(allowed.error());
    if (!text) kill(child, SIGKILL);
    SleepFor(std::chrono::milliseconds(2), {});
  }
  if (!text || status == 0) return text;
  return WIFEXITED(status) ? Fail("exited with status {}", WEXITSTATUS(status))
                           : Fail("was ended by signal {}", WTERMSIG(status));
}

}  // namespace

Result<std::string> CaptureOutput(Program program, const std::stop_token& stop) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return Fail("cannot be started: {}", std::generic_category().message(errno));
  const Result<pid_t> child = Spawn(program, ends[1]);
  close(ends[1]);
  Result<std::string> text = child.and_then([&](pid_t id) { return Collect(id, ends[0], {program.time_limit, stop}); });
  close(ends[0]);
  return text;
}

}  // namespace stowage
