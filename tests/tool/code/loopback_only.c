/* Preloaded into debuginfod, whose older releases can only listen on every address. It makes that 127.0.0.1. */
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr *address, socklen_t size)
{
    struct sockaddr_in four = {AF_INET, ((const struct sockaddr_in *)address)->sin_port, {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 six = {AF_INET6, four.sin_port, .sin6_addr.s6_addr = {[10] = 0xff, 0xff, 127, 0, 0, 1}};
    if (address->sa_family == AF_INET)
        return syscall(SYS_bind, socket, &four, sizeof four);
    if (address->sa_family == AF_INET6)
        return syscall(SYS_bind, socket, &six, sizeof six);
    return syscall(SYS_bind, socket, address, size);
}
