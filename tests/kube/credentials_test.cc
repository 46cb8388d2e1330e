#include "kube/credentials.h"

#include <gmock/gmock.h>

#include "kube/subprocess.h"
#include "kube/support/scratch_folder.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

UserCredentials UserWithScript(const std::string& script) {
  return {.exec = ExecPlugin{.api_version = "client.authentication.k8s.io/v1",
                             .command = "sh",
                             .args = {"-c", script},
                             .env = {{"PREFIX", "from-env"}},
                             .may_prompt = false}};
}

TEST(Credentials, ARotatedTokenIsPickedUpWithinAMinuteOrWhenTheOldOneIsRefused) {
  const ScratchFolder folder;
  Credentials credentials({.token_file = folder.Write("token", "one\n")});
  const Instant start = Clock::now();
  EXPECT_EQ(credentials.Await({}, start).value()->token, "one");
  folder.Write("token", "two");
  EXPECT_EQ(credentials.Await({}, start + 59s).value()->token, "one");
  EXPECT_EQ(credentials.Await({}, start + 60s).value()->token, "two");
  folder.Write("token", "three");
  credentials.Refused(*credentials.Await({}, start + 61s).value());
  EXPECT_EQ(credentials.Await({}, start + 61s).value()->token, "three");
  folder.Write("token", "");
  EXPECT_EQ(credentials.Await({}, start + 1h).value()->token, "three");
}

TEST(Credentials, APluginRunsAgainShortlyBeforeItsAnswerExpires) {
  const std::string status =
      fmt::format(R"({{"token": "'$PREFIX-$$'", "expirationTimestamp": "{}"}})", FormatTime(WallTime() + 10min));
  Credentials credentials(UserWithScript("echo '{\"status\": " + status + "}'"));
  const Instant start = Clock::now();
  const std::string first = credentials.Await({}, start).value()->token;
  EXPECT_THAT(first, testing::StartsWith("from-env-"));
  EXPECT_EQ(credentials.Await({}, start + 8min).value()->token, first);
  EXPECT_NE(credentials.Await({}, start + 9min + 30s).value()->token, first);
}

TEST(Credentials, APluginThatHangsLeavesTheLastAnswerInUse) {
  const ScratchFolder folder;
  Credentials credentials(UserWithScript(
      fmt::format(R"(mkdir {}/ran 2>&- || exec sleep 600; echo '{{"status": {{"token": "one"}}}}')", folder.path())));
  const std::shared_ptr<const Credential> first = credentials.Await().value();
  EXPECT_TRUE(credentials.IsReady(1h, Clock::now() + 25h));
  EXPECT_EQ(credentials.Current().value(), first);
  credentials.Refused(*first);
  EXPECT_FALSE(credentials.IsReady(1h));
  EXPECT_TRUE(credentials.IsReady(1h, Clock::now() + 2h));
}

TEST(Credentials, FailuresSayWhatWentWrongWithoutQuotingASecret) {
  const std::pair<UserCredentials, std::string_view> cases[] = {
      {UserWithScript("echo hunter2; exit 3"), "exited with status 3"},
      {UserWithScript("echo hunter2"), "not valid JSON"},
      {UserWithScript("echo {}"), "neither status.token"},
      {UserWithScript("yes hunter2"), "printed over 1 MiB"},
      {{.exec = ExecPlugin{.command = "/nonexistent/login", .install_hint = "Install it"}}, "directory. Install it"},
      {{.token = "hunter2\nmore"}, "line break"},
      {{.key = {.data = "hunter2"}}, "must be given together"},
  };
  for (const auto& [user, error] : cases) {
    SCOPED_TRACE(error);
    const auto credential = Credentials(user).Await();
    ASSERT_FALSE(credential);
    EXPECT_THAT(credential.error().message, testing::HasSubstr(error));
    EXPECT_THAT(credential.error().message, testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(Subprocess, AProgramThatHangsIsEnded) {
  for (const char* script : {"exec sleep 600", "exec sleep 600 >&-"}) {
    const Result<std::string> output = CaptureOutput({.argv = {"sh", "-c", script}, .time_limit = 50ms});
    ASSERT_FALSE(output);
    EXPECT_THAT(output.error().message, testing::HasSubstr("gave no answer"));
  }
}

}  // namespace
}  // namespace stowage
