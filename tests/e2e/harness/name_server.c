// Stands in for DNS, by LD_PRELOAD. A name under .test has the address in the file $HOSTS_FOLDER/NAME.
// Without that file there is no such name, and while the file is empty the lookup hangs.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int getaddrinfo(const char* name, const char* service, const struct addrinfo* hints,
                struct addrinfo** found) {
  __typeof__(getaddrinfo)* real = dlsym(RTLD_NEXT, "getaddrinfo");
  if (name == NULL || strstr(name, ".test") == NULL) return real(name, service, hints, found);
  char path[4096];
  char address[64];
  snprintf(path, sizeof path, "%s/%s", getenv("HOSTS_FOLDER"), name);
  for (;; usleep(10000)) {
    FILE* file = fopen(path, "r");
    if (file == NULL) return EAI_NONAME;
    const int words = fscanf(file, "%63s", address);
    fclose(file);
    if (words == 1) return real(address, service, hints, found);
  }
}
