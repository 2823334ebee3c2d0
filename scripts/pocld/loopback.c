// Keeps a program off the network: a socket that it binds to every address is bound to
// loopback instead. pocld opens its port for other servers on every address, whatever
// its option -a says.
//
// It also sets TCP_NODELAY, which pocld leaves off for its second port. Without it, a small
// read after a write, as in every exchange of halos, waits 40 ms for an acknowledgement.
//
//   cc -shared -fPIC -o loopback.so loopback.c -ldl
//   LD_PRELOAD=$PWD/loopback.so pocld -a 127.0.0.1 -p 21000
#include <dlfcn.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

// <dlfcn.h> has this only under _GNU_SOURCE, which changes the type of bind.
#ifndef RTLD_NEXT
#define RTLD_NEXT ((void *)-1)
#endif

int bind(int fd, const struct sockaddr *address, socklen_t length) {
  int (*next)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "bind");
  // Accepted connections inherit this. On a socket that is not TCP it fails, harmlessly.
  const int on = 1;
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (address && address->sa_family == AF_INET && length >= sizeof(struct sockaddr_in)) {
    struct sockaddr_in local = *(const struct sockaddr_in *)address;
    if (local.sin_addr.s_addr == htonl(INADDR_ANY)) local.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return next(fd, (const struct sockaddr *)&local, sizeof local);
  }
  if (address && address->sa_family == AF_INET6 && length >= sizeof(struct sockaddr_in6)) {
    struct sockaddr_in6 local = *(const struct sockaddr_in6 *)address;
    if (IN6_IS_ADDR_UNSPECIFIED(&local.sin6_addr)) local.sin6_addr = in6addr_loopback;
    return next(fd, (const struct sockaddr *)&local, sizeof local);
  }
  return next(fd, address, length);
}
