- name: homestay-sheet
  when: [order.created, order.updated]
  do:
    - sheet:
        spreadsheet: sandbox
        tab: Đặt phòng
        key: Mã đơn
        row:
          Mã đơn: "{{ order.code }}"
          Khách: "{{ order.customer.name }}"
          Ngày đến: "{{ date(order.due_at) }}"
          Đã trả: "{{ order.paid }}"
          Còn thiếu: "{{ order.owed }}"

- name: homestay-receipt
  when: order.payment_received
  do:
    - zalo:
        template: "412346"
        data: {name: "{{ order.customer.name }}", code: "{{ order.code }}", amount: "{{ transaction.share }}"}

- name: homestay-reminder
  when: order.due
  before: 24h
  if: order.owed > 0
  do:
    - zalo:
        template: "412345"
        data: {name: "{{ order.customer.name }}", date: "{{ date(order.due_at) }}", amount: "{{ order.owed }}"}
- name: homestay-form
  when: custom.booking
  do:
    - create_order:
        amount: "{{ event.data.price }}"
        deposit: 30%
        customer: {name: "{{ event.data.name }}", email: "{{ event.data.email }}"}
- name: homestay-pay-link
  when: order.created
  if: order.owed > 0 && order.customer.email != ""
  do:
    - email:
        subject: Thanh toán đơn {{ order.code }}
        text: "Cần trả {{ money(order.due_now) }}: {{ order.pay_url }}"
