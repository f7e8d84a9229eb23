/* Makes one raw system call on a decoy, and hides the result. Usage: calls NAME FILE|PORT|PID
   The numbers come from the system's headers, so they also check the table of calls. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(name, ...) if (!strcmp(wanted, #name)) return syscall(SYS_##name, __VA_ARGS__), 0
#define HERE AT_FDCWD

int main(int count, char **args) {
  const char *wanted = args[1], *file = args[2];
  int number = atoi(file), fd = open(file, O_RDONLY), flags = FS_NODUMP_FL;
  unsigned long long how[3] = {O_WRONLY | O_TRUNC};
  char fresh[4096];
  snprintf(fresh, sizeof fresh, "%s.new", file);
  close(creat("mine", 0644));

  CALL(creat, file, 0644);
  CALL(open, file, O_RDONLY | O_TRUNC);
  CALL(openat, HERE, file, O_RDWR);
  CALL(openat2, HERE, file, how, sizeof how);
  CALL(truncate, file, 0);
  CALL(mkdir, fresh, 0755);
  CALL(mkdirat, HERE, fresh, 0755);
  CALL(mknod, fresh, S_IFIFO | 0644, 0);
  CALL(mknodat, HERE, fresh, S_IFIFO | 0644, 0);
  CALL(symlink, "mine", fresh);
  CALL(symlinkat, "mine", HERE, fresh);
  CALL(link, "mine", fresh);
  CALL(linkat, HERE, "mine", HERE, fresh, 0);
  CALL(rename, file, "taken");
  CALL(renameat, HERE, "mine", HERE, file);
  CALL(renameat2, HERE, "mine", HERE, file, RENAME_EXCHANGE);
  CALL(unlink, file);
  CALL(unlinkat, HERE, file, 0);
  CALL(chmod, file, 0600);
  CALL(fchmod, fd, 0600);
  CALL(fchmodat, HERE, file, 0600);
  CALL(chown, file, 1, 1);
  CALL(lchown, file, 1, 1);
  CALL(fchown, fd, 1, 1);
  CALL(fchownat, fd, "", 1, 1, AT_EMPTY_PATH);
  CALL(utime, file, NULL);
  CALL(utimes, file, NULL);
  CALL(futimesat, HERE, file, NULL);
  CALL(utimensat, fd, NULL, NULL, 0);
  CALL(setxattr, file, "user.a", "b", 1, 0);
  CALL(lsetxattr, file, "user.a", "b", 1, 0);
  CALL(fsetxattr, fd, "user.a", "b", 1, 0);
  CALL(removexattr, file, "user.a");
  CALL(lremovexattr, file, "user.a");
  CALL(fremovexattr, fd, "user.a");
  CALL(ioctl, fd, FS_IOC_SETFLAGS, &flags);

  struct sockaddr_in to = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}};
  struct iovec data = {"x", 1};
  struct mmsghdr messages[2] = {{{NULL, 0, &data, 1}}, {{&to, sizeof to, &data, 1}}};
  int udp = socket(AF_INET, SOCK_DGRAM, 0);
  CALL(connect, udp, &to, sizeof to);
  CALL(sendto, udp, "x", 1, 0, &to, sizeof to);
  CALL(sendmsg, udp, &messages[1], 0);
  CALL(sendmmsg, udp, messages, 2, 0);

  siginfo_t info = {.si_code = SI_QUEUE};
  if (number > 1) {
    CALL(kill, number, SIGTERM);
    CALL(tkill, number, SIGTERM);
    CALL(tgkill, number, number, SIGTERM);
    CALL(rt_sigqueueinfo, number, SIGTERM, &info);
    CALL(rt_tgsigqueueinfo, number, number, SIGTERM, &info);
    CALL(pidfd_send_signal, syscall(SYS_pidfd_open, number, 0), SIGTERM, NULL, 0);
  }

#ifdef __i386__
  long sending[] = {udp, (long)"x", 1, 0, (long)&to, sizeof to};
  CALL(socketcall, 11, sending);
  CALL(truncate64, file, 0, 0);
  CALL(chown32, file, 1, 1);
  CALL(lchown32, file, 1, 1);
  CALL(fchown32, fd, 1, 1);
  CALL(utimensat_time64, HERE, file, NULL, 0);
#endif
  return 2;
}
