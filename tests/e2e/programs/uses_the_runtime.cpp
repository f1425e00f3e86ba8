// Frees all that it can. Usage: uses_the_runtime TIMES_TO_SET_A_VARIABLE
#include <dlfcn.h>
#include <pwd.h>

#include <cstdlib>
#include <ctime>
#include <iostream>
#include <locale>
#include <string>
#include <thread>

int main(int /*count*/, char** arguments) {
  std::ios::sync_with_stdio(false);
  std::locale::global(std::locale("C.UTF-8"));
  std::cout.imbue(std::locale());
  const std::time_t now = std::time(nullptr);
  std::thread([&] { std::cout << std::localtime(&now)->tm_year * 0.5 << getpwuid(0)->pw_name << '\n'; }).join();
  dlclose(dlopen("libz.so.1", RTLD_NOW));
  int sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(2)
  for (int i = 0; i < 100; ++i) sum += i;
  for (int i = std::stoi(arguments[1]); i > 0; --i) setenv("VALUE", std::to_string(i + sum).c_str(), 1);
}
