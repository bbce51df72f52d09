/* A page of kernel data for each domain, which stands for a container's secrets. */
#include "kernels/sabre/defences/defences.h"

bool call_read_data(struct thread *thread) {
    struct domain *domain = thread->domain;
    uint32_t offset = thread->r[0], bytes = thread->r[1];
    if (offset > PAGE_BYTES || bytes > PAGE_BYTES - offset)
        return answer(thread, STATUS_INVALID);
    if (!domain->data_page)
        domain->data_page = domain->dedicated ? dedicated_page() : take_frame(&domain->pool);
    if (!domain->data_page)
        return answer(thread, STATUS_NO_MEMORY);
    read_lines(domain->data_page + offset, bytes);
    return answer(thread, STATUS_OK);
}
