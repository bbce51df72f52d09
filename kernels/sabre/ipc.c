/* Notifications, and synchronous messages of two words. */
#include "kernels/sabre/kernel.h"

static struct notification *notification_of(struct thread *thread) {
    uint32_t index = thread->r[0];
    thread->r[0] = index < NOTIFICATIONS ? STATUS_OK : STATUS_INVALID;
    return index < NOTIFICATIONS ? &thread->domain->notifications[index] : NULL;
}

void signal(struct notification *notification) {
    struct thread *waiter = notification->waiter;
    notification->waiter = NULL;
    notification->signalled = !waiter;
    if (waiter)
        make_ready(waiter);
}

bool call_signal(struct thread *thread) {
    struct notification *notification = notification_of(thread);
    if (notification)
        signal(notification);
    return true;
}

bool call_poll(struct thread *thread) {
    struct notification *notification = notification_of(thread);
    if (notification) {
        thread->r[1] = notification->signalled;
        notification->signalled = false;
    }
    return true;
}

bool call_wait(struct thread *thread) {
    struct notification *notification = notification_of(thread);
    if (!notification)
        return true;
    bool signalled = notification->signalled;
    notification->signalled = false;
    notification->waiter = signalled ? NULL : thread;
    return signalled;
}

static struct endpoint *endpoint_of(struct thread *thread) {
    uint32_t index = thread->r[0];
    thread->r[0] = index < ENDPOINTS ? STATUS_OK : STATUS_INVALID;
    return index < ENDPOINTS ? &shared.endpoints[index] : NULL;
}

static void join(struct thread **queue, struct thread *thread) {
    while (*queue)
        queue = &(*queue)->next;
    thread->next = NULL;
    *queue = thread;
}

static struct thread *take_first(struct thread **queue) {
    struct thread *first = *queue;
    if (first)
        *queue = first->next;
    return first;
}

static void copy_message(const struct thread *from, struct thread *to) {
    to->r[1] = from->r[1];
    to->r[2] = from->r[2];
}

bool call_send(struct thread *thread) {
    struct endpoint *endpoint = endpoint_of(thread);
    if (!endpoint)
        return true;
    struct thread *receiver = take_first(&endpoint->receivers);
    if (receiver) {
        copy_message(thread, receiver);
        receiver->caller = thread;
        make_ready(receiver);
    } else {
        join(&endpoint->senders, thread);
    }
    return false;
}

bool call_receive(struct thread *thread) {
    struct endpoint *endpoint = endpoint_of(thread);
    if (!endpoint)
        return true;
    thread->caller = take_first(&endpoint->senders);
    if (thread->caller)
        copy_message(thread->caller, thread);
    else
        join(&endpoint->receivers, thread);
    return thread->caller;
}

bool call_reply(struct thread *thread) {
    struct thread *caller = thread->caller;
    thread->r[0] = caller ? STATUS_OK : STATUS_INVALID;
    thread->caller = NULL;
    if (caller) {
        copy_message(thread, caller);
        make_ready(caller);
    }
    return true;
}

bool call_reply_receive(struct thread *thread) {
    uint32_t endpoint = thread->r[0];
    call_reply(thread);
    thread->r[0] = endpoint;
    return call_receive(thread);
}
