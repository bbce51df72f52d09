/* Message buffers and queues. Which zones may use which is fixed in the configuration. */
#include "kernels/riscv/kernel.h"

struct message {
    uint64_t first, second;
};

static struct message buffers[BUFFERS];

static struct queue {
    uint32_t sent, received;
    struct message messages[QUEUE_MESSAGES];
} queues[QUEUES];

static bool may(const struct zone *zone, uint8_t rights, uint32_t count) {
    return zone->x[A0] < count && rights >> zone->x[A0] & 1;
}

static enum status take(const struct zone *zone, struct message *message) {
    *message = (struct message){zone->x[A1], zone->x[A2]};
    return STATUS_OK;
}

static enum status give(struct zone *zone, const struct message *message) {
    zone->x[A1] = message->first;
    zone->x[A2] = message->second;
    return STATUS_OK;
}

enum status write_buffer(struct zone *zone) {
    if (!may(zone, zone->config->writes, BUFFERS))
        return STATUS_INVALID;
    return take(zone, &buffers[zone->x[A0]]);
}

enum status read_buffer(struct zone *zone) {
    if (!may(zone, zone->config->reads, BUFFERS))
        return STATUS_INVALID;
    return give(zone, &buffers[zone->x[A0]]);
}

enum status send(struct zone *zone) {
    if (!may(zone, zone->config->sends, QUEUES))
        return STATUS_INVALID;
    struct queue *queue = &queues[zone->x[A0]];
    if (queue->sent - queue->received == QUEUE_MESSAGES)
        return STATUS_BUSY;
    return take(zone, &queue->messages[queue->sent++ % QUEUE_MESSAGES]);
}

enum status receive(struct zone *zone) {
    if (!may(zone, zone->config->receives, QUEUES))
        return STATUS_INVALID;
    struct queue *queue = &queues[zone->x[A0]];
    if (queue->sent == queue->received)
        return STATUS_BUSY;
    return give(zone, &queue->messages[queue->received++ % QUEUE_MESSAGES]);
}
