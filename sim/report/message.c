#include "report/message.h"

#include <inttypes.h>
#include <string.h>

#include "report/text.h"

static rtu_style style_of(const char *severity)
{
    if (strcmp(severity, "error") == 0)
        return RTU_STYLE_ERROR;
    return strcmp(severity, "warning") == 0 ? RTU_STYLE_WARNING : RTU_STYLE_BOLD;
}

void rtu_message_print(FILE *stream, const rtu_message *message)
{
    rtu_text_print(stream, message->file);
    if (message->line)
        fprintf(stream, ":%" PRIu64, message->line);
    fputs(": ", stream);
    rtu_text_print_styled(stream, style_of(message->severity), message->severity);
    fputs(": ", stream);
    rtu_text_print(stream, message->text);
    if (message->rule)
        fprintf(stream, " [%s]", message->rule);
    fputc('\n', stream);
}
