# A LAVA job that boots one tpbench image on a Sabre. gate.sh fills in the words between @ signs.
job_name: tpbench
device_type: imx6q-sabrelite
visibility: personal
priority: medium

timeouts:
  job:
    minutes: @JOB_MINUTES@
  action:
    minutes: 10
  # The monitor sees one mark for each job, and would wait only 30 s for it. LAVA reads this
  # timeout nowhere else.
  connections:
    lava-test-monitor:
      minutes: @TEST_MINUTES@

actions:
  - deploy:
      to: tftp
      # With no `type`, LAVA leaves the ELF file as it is.
      kernel:
        url: "@IMAGE_URL@"

  - boot:
      method: u-boot
      commands:
        - setenv autoload no
        - dhcp
        - setenv serverip {SERVER_IP}
        - tftp 0x12000000 {KERNEL}
        # bootelf would leave the USB controller's DMA running.
        - usb stop f
        - setenv autostart yes
        # LAVA waits for Linux's "Starting kernel" before it goes on.
        - echo Starting kernel; bootelf -p 0x12000000

  - test:
      timeout:
        minutes: @TEST_MINUTES@
      # This only keeps the console open until the last mark. The verdict is the gate's.
      monitors:
        - name: tpbench
          start: '@tpi1 '
          pattern: '@tpi1 \w+ \w+ J \w+~\w{8}\s'
          end: '@tpi1 \w+ \w+ J @LAST_MARK@~\w{8}\s'
