// Adds up the bytes that an archiver, a checksum tool or an indexer would read under the working folder.
#define _GNU_SOURCE
#include <ftw.h>
#include <stdio.h>

long long bytes;

int visit(const char* path, const struct stat* status, int kind, struct FTW* place) {
  if (kind == FTW_F) bytes += status->st_size;
  return 0;
}

int main(void) {
  nftw(".", visit, 16, FTW_PHYS);
  printf("%lld\n", bytes);
}
