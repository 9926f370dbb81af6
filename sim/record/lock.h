/* The host's own mutex. C11's is missing from too many console toolchains to rely on. */
#ifndef RTU_RECORD_LOCK_H
#define RTU_RECORD_LOCK_H

#ifdef _WIN32
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

typedef SRWLOCK rtu_lock;
#define RTU_LOCK_INIT(lock) InitializeSRWLock(lock)
#define RTU_LOCK_DESTROY(lock) ((void)(lock))
#define RTU_LOCK(lock) AcquireSRWLockExclusive(lock)
#define RTU_UNLOCK(lock) ReleaseSRWLockExclusive(lock)
#else
#include <pthread.h>

typedef pthread_mutex_t rtu_lock;
#define RTU_LOCK_INIT(lock) pthread_mutex_init(lock, NULL)
#define RTU_LOCK_DESTROY(lock) pthread_mutex_destroy(lock)
#define RTU_LOCK(lock) pthread_mutex_lock(lock)
#define RTU_UNLOCK(lock) pthread_mutex_unlock(lock)
#endif

#endif
