/* The user's program, linked for workloads/hosted.c. It is empty in every other image. */
    .section .rodata
    .balign 8
    .globl tp_payload, tp_payload_end
tp_payload:
    .incbin "hosted.part"
tp_payload_end:
