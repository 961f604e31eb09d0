/* The system's threads, as the runtime's `Team` takes them. */

static Word take_part(Word job) { return RT_take_part(job), 0; }

#ifdef _WIN32

Word CreateThread(void *, __SIZE_TYPE__, Word (*)(Word), Word, uint32_t, void *);
uint32_t WaitForSingleObject(Word, uint32_t);
int CloseHandle(Word), SwitchToThread(void);

static Word start_thread(Word job) { return CreateThread(0, 0, take_part, job, 0, 0); }
static Word join_thread(Word thread) { return WaitForSingleObject(thread, ~0u), CloseHandle(thread); }
static Word give_way(void) { return SwitchToThread(); }

#else

int pthread_create(Word *, const void *, Word (*)(Word), Word);
int pthread_join(Word, void *), sched_yield(void);

static Word start_thread(Word job) {
    Word thread;
    return pthread_create(&thread, 0, take_part, job) ? 0 : thread;
}
static Word join_thread(Word thread) { return pthread_join(thread, 0); }
static Word give_way(void) { return sched_yield(); }

#endif

NAME_error NAME_set_threads(NAME_world *world, int threads) {
    return DO(set_threads, threads, (Word)start_thread, (Word)join_thread, (Word)give_way);
}
