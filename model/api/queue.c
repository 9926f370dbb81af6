/* Hands recorded lists, signals and waits to a device's queues. */
#include "api/recorded.h"

static rtu_status start_list(rtu_device *device, const rtu_queue *queue)
{
    rtu_command command = {.type = RTU_CMD_LIST, .list = {.type = RTU_LIST_DIRECT}};
    if (queue)
        command.list = *queue;
    return rtu_device_execute(device, &command, NULL);
}

static rtu_status execute_list(rtu_device *device, const rtu_queue *queue, const rtu_list *list,
                               uint64_t first_line)
{
    rtu_status status = start_list(device, queue);
    for (size_t i = 0; status == RTU_OK && i < list->count; i++) {
        rtu_command command = list->commands[i];
        if (command.line == 0)
            command.line = first_line + i;
        status = rtu_device_execute(device, &command, NULL);
    }
    return status;
}

rtu_status rtu_queue_submit(rtu_device *device, const rtu_queue *queue, uint32_t list_count,
                            rtu_list *const *lists)
{
    if (list_count == 0)
        return RTU_OK;
    for (uint32_t i = 0; i < list_count; i++) {
        if (lists[i]->out_of_memory)
            return RTU_OUT_OF_HOST_MEMORY;
    }

    uint64_t line = 1;
    for (uint32_t i = 0; i < list_count; i++) {
        rtu_status status = execute_list(device, queue, lists[i], line);
        if (status != RTU_OK)
            return status;
        line += lists[i]->count;
    }
    return rtu_device_execute(device, &(rtu_command){.type = RTU_CMD_SUBMIT}, NULL);
}

static rtu_status execute_fence(rtu_device *device, const rtu_queue *queue, rtu_command_type type,
                                const char *fence, uint64_t value)
{
    rtu_status status = start_list(device, queue);
    if (status != RTU_OK)
        return status;
    return rtu_device_execute(device, &(rtu_command){.type = type, .fence = {fence, value}}, NULL);
}

rtu_status rtu_queue_signal(rtu_device *device, const rtu_queue *queue, const char *fence,
                            uint64_t value)
{
    return execute_fence(device, queue, RTU_CMD_SIGNAL, fence, value);
}

rtu_status rtu_queue_wait(rtu_device *device, const rtu_queue *queue, const char *fence,
                          uint64_t value)
{
    return execute_fence(device, queue, RTU_CMD_WAIT, fence, value);
}

rtu_status rtu_device_end_frame(rtu_device *device)
{
    return rtu_device_execute(device, &(rtu_command){.type = RTU_CMD_FRAME}, NULL);
}
