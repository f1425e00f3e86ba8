#include "collector/support/secrets.h"

#include <gtest/gtest.h>

#include <random>

namespace hperf {
namespace {

using Words = std::vector<std::string>;

Words replaced(Words words, const std::string& secret) {
  for (std::string& word : words) {
    for (size_t at = word.find("§"); at != std::string::npos; at = word.find("§")) word.replace(at, 2, secret);
  }
  return words;
}

// "§" stands for the secret. All else must stay.
TEST(Secrets, AreMaskedInEveryForm) {
  for (const Words& command : std::vector<Words>{
           {"app", "--user=ann", "--password=§", "in.txt"},
           {"app", "--token", "§", "in.txt"},
           {"app", "-password", "§", "--api-key", "§", "--clientSecret=§", "--db_pass=§", "--pwd", "§"},
           {"java", "-Djavax.net.ssl.keyStorePassword=§", "-storepass", "§", "-jar", "a.jar"},
           {"env", "PGPASSWORD=§", "AWS_SECRET_ACCESS_KEY=§", "API_KEY_2=§", "MYSQL_PWD=§", "LANG=C", "psql"},
           {"docker", "run", "-e", "GITHUB_TOKEN=§", "--env=DB_PASSWORD=§", "-u", "1000:1000", "-p", "80:80", "image"},
           {"docker", "login", "-p", "§", "registry"},
           {"/usr/bin/mysql", "-h", "redis-1", "-uroot", "-p§", "shop"},
           {"sudo", "-u", "ann", "mariadb-dump", "-p§", "shop"},
           {"client", "-u", "ann", "-p", "§"},
           {"sshpass", "-p", "§", "ssh", "-p", "22", "ann@host"},
           {"redis-cli", "-a", "§", "ping"},
           {"redis-cli", "AUTH", "§"},
           {"redis-server", "--port", "7000", "--requirepass", "§", "--masterauth", "§"},
           {"ldapsearch", "-x", "-w", "§"},
           {"7z", "x", "-p§", "a.7z"},
           {"openssl", "enc", "-aes-256-cbc", "-k", "§", "-passin", "§"},
           {"htpasswd", "-b", "users", "ann", "§"},
           {"sqlplus", "scott/§@orcl"},
           {"smbclient", "-U", "ann%§", "//host/share"},
           {"aws", "configure", "set", "aws_secret_access_key", "§"},
           {"curl", "-u", "ann:§", "--user=ann:§", "-su", "ann:§", "http://host/"},
           {"curl", "-H", "Authorization: §", "--header=X-Api-Key: §", "-HCookie:§", "-H", "Accept: text/html"},
           {"curl", "https://host/a?id=7&access_token=§&page=2", "https://host/b?sig=§"},
           {"curl", "-d", R"({"user": "ann", "password": "§", "keep": true})"},
           {"psql", "postgresql://ann:§@db:5432/shop", "redis://:§@cache", "amqp://a:§@one,amqp://b:§@two"},
           {"git", "clone", "https://§@example.org/a.git"},
           {"app", "--dsn", "ann:§@tcp(db:3306)/shop"},
           {"psql", "host=db password=§ dbname=shop", "host=db password='§' dbname=shop"},
           {"app", "Server=db;User Id=ann;Password=§;Encrypt=yes", "DSN=a;PWD={§};UID=ann"},
           {"mount", "-o", "user=ann,password=§"},
           {"psql", "-c", "ALTER USER ann PASSWORD '§'", "-c", "CREATE USER bob IDENTIFIED BY '§'"},
           {"sh", "-c", "TOKEN=§ ./app --password § && mysql -p§ shop; ls -p dir"},
           {"bash", "-lc", R"(curl -H "Authorization: §" -u 'ann:§' host | sh -c 'app --token "§" x')"},
           {"sh", "-c", "echo § | docker login --password-stdin"},
           {"ssh", "host", "app --api-key § run"},
           {"app", "--run=mysql -p§ shop"},
       }) {
    const Words masked = replaced(command, "***");
    EXPECT_EQ(mask_secrets(replaced(command, "Hunter-7f3a")), masked);
    EXPECT_EQ(mask_secrets(masked), masked);
  }
}

TEST(Secrets, AreMaskedWhateverTheyHold) {
  for (const char* secret : {"two words", "a;b&c,d", "p@ss/w:rd", "it's", "a=b", "-x9!", "größe"}) {
    for (const Words& command : std::vector<Words>{{"app", "--password=§"},
                                                   {"app", "--password", "§"},
                                                   {"env", "DB_PASS=§"},
                                                   {"mysql", "-p§"},
                                                   {"sh", "-c", R"(app --token "§" x)"},
                                                   {"sh", "-c", R"(TOKEN="§" app)"}}) {
      const Words masked = mask_secrets(replaced(command, secret));
      EXPECT_TRUE(masked == replaced(command, "***")) << testing::PrintToString(masked);
    }
  }
  EXPECT_EQ(mask_secrets({"postgres://ann:p@ss/word@db/shop"})[0], "postgres://ann:***@db/shop");
}

TEST(Secrets, AreKnownByTheirShape) {
  const std::string filler(24, 'A');
  for (const std::string& token : {"ghp_" + filler, "AKIA" + filler, "sk-" + filler, "eyJ" + filler + ".eyJa.b-c"}) {
    EXPECT_EQ(mask_secrets({"app", token, "--with=" + token + ",x"}), (Words{"app", "***", "--with=***,x"}));
  }
  EXPECT_EQ(mask_secrets({"-----BEGIN RSA PRIVATE KEY-----\nAAAA\n"})[0], "-----BEGIN RSA PRIVATE KEY-----***");
}

TEST(Secrets, OrdinaryArgumentsStay) {
  for (const Words& command : std::vector<Words>{
           {"g++", "-O2", "-pthread", "-pipe", "-DNDEBUG=1", "-Wl,-rpath,/opt/lib", "token.cpp", "password.cpp", ""},
           {"llm", "--max-tokens", "100", "--tokenizer=bpe", "--token-limit=9", "--passes", "3", "--keyboard", "us"},
           {"app", "--password-file", "/run/pw", "--no-password", "db", "--author=ann", "--bypass", "cache"},
           {"mysql", "-p", "shop"},
           {"mkdir", "-p", "a/b"},
           {"app", "--password", "--verbose"},
           {"scp", "ann@host:dir/file", "ssh://git@host/a.git", "https://host:8080/@scope/name", "img:1@sha256:ab"},
           {"sh", "-c", "make -j4 && ./app 'an input' > log; mysql shop; ls -pR"},
           {"hperf", "--exclude", "Token::next,key::*"},
       }) {
    EXPECT_EQ(mask_secrets(command), command);
  }
}

TEST(Secrets, AnyTextKeepsItsWords) {
  const Words pieces = {"token", "=", ":",  "://", "@",  "/", "'", "\"",   "\\",
                        " ",     "-", "--", "-p",  "-c", ";", "{", "mysql"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 3000; ++round) {
    Words command(3);
    for (int piece = 0; piece < 20; ++piece) command[random() % 3] += pieces[random() % pieces.size()];
    EXPECT_EQ(mask_secrets(command).size(), 3);
  }
}

}  // namespace
}  // namespace hperf
