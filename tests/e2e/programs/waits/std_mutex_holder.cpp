// A std::mutex inside an object on the heap, and a std::shared_mutex that a reader and then a writer waits for.
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "../turns.h"

static void hold(int first_step) {
  reach(first_step);
  await(first_step + 1);
  nap(250);
}

struct Account {
  long balance = 0;
  std::mutex mutex;

  APART void audit() {
    {
      std::lock_guard lock(mutex);
      hold(1);
    }
    await(3);
  }

  APART void deposit() {
    {
      std::unique_lock lock(mutex);  // deposit waits
      balance++;
    }
    reach(3);
  }
};

std::shared_mutex rates_lock;

APART Account* open_account() { return new Account; }

APART void update_rates() {
  {
    std::scoped_lock lock(rates_lock);
    hold(4);
  }
  await(6);
}

APART void quote() {
  std::shared_lock lock(rates_lock);
  reach(6);
}

APART void print_rates() {
  {
    std::shared_lock lock(rates_lock);
    hold(7);
  }
  await(9);
}

APART void reset_rates() {
  std::unique_lock lock(rates_lock);
  reach(9);
}

int main() {
  Account* account = open_account();
  std::thread holder([account] { account->audit(), update_rates(), print_rates(); });
  await(1), reach(2);
  TELL_WALL("Account::deposit", account->deposit());
  await(4), reach(5);
  TELL_WALL("quote", quote());
  await(7), reach(8);
  TELL_WALL("reset_rates", reset_rates());
  holder.join();
  delete account;
}
