// Two threads take two locks in opposite orders. A third queues behind them, and is no part of the cycle.
#include "../turns.h"

pthread_mutex_t orders_lock = PTHREAD_MUTEX_INITIALIZER, stock_lock = PTHREAD_MUTEX_INITIALIZER;

APART void* place_order(void* unused) {
  tell("place_order", gettid());
  pthread_mutex_lock(&orders_lock);
  reach(1), await(2), reach(3);
  pthread_mutex_lock(&stock_lock);
  return unused;
}

APART void* restock(void* unused) {
  tell("restock", gettid());
  await(1);
  pthread_mutex_lock(&stock_lock);
  reach(2), await(3), reach(4);
  pthread_mutex_lock(&orders_lock);
  return unused;
}

APART void* list_orders(void* unused) {
  await(4), reach(5);
  pthread_mutex_lock(&orders_lock);
  return unused;
}

int main(void) {
  alarm(120);
  pthread_t first = start(place_order);
  start(restock), start(list_orders);
  await(5), nap(500);
  CHECK(write(1, "stuck\n", 6) == 6);
  pthread_join(first, NULL);
}
