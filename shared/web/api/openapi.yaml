openapi: 3.0.3
info:
  title: Tingting
  version: "1"
  description: |
    Orders, bank transfers, events, rules, tasks and Zalo tokens of one shop.

    Money is whole đồng. Every write is safe to send again; a task or an event only
    if it has an `idempotency_key`. A request's unknown fields are refused; replies
    may gain fields. A body over 1 MiB gets 413.
security:
  - apiKey: []
tags:
  - name: Orders
  - name: Customers
  - name: Transactions
  - name: Events
  - name: Rules
  - name: Tasks
  - name: Zalo
  - name: Webhooks
    description: Called by the payment gateways, Telegram and WooCommerce, each in its own format.
  - name: Service

paths:
  /v1/orders:
    get:
      tags: [Orders]
      operationId: listOrders
      summary: List orders, newest first
      parameters:
        - { name: status, in: query, description: One status or several with commas., schema: { type: string }, example: "pending,partial" }
        - { name: reference, in: query, schema: { type: string }, example: web-1042 }
        - { name: q, in: query, description: "Words of the reference, title, customer or metadata; a sum; or the end of a code, reference or phone. Accents are optional.", schema: { type: string }, example: nguyen an }
        - $ref: "#/components/parameters/customer_code"
        - { name: updated_after, in: query, schema: { type: string }, example: "2027-03-05T09:15:00+07:00" }
        - { name: overdue, in: query, description: Only orders that owe money after their due day has ended., schema: { type: boolean, enum: [true] }, example: true }
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [orders, next]
                properties:
                  orders: { type: array, items: { $ref: "#/components/schemas/Order" } }
                  next: { $ref: "#/components/schemas/Next" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    post:
      tags: [Orders]
      operationId: createOrder
      summary: Create an order
      description: Money of the last three days that names the order is matched to it at once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reference, amount]
              properties:
                reference: { type: string, maxLength: 200, description: The shop's name for the order. It makes a repeat harmless. }
                amount: { $ref: "#/components/schemas/Amount" }
                deposit: { $ref: "#/components/schemas/Deposit" }
                code: { type: string, description: "What the payer writes in the memo: letters first, with a digit. Left out, one is generated, which is safer." }
                title: { $ref: "#/components/schemas/Title" }
                customer: { $ref: "#/components/schemas/Customer" }
                customer_code: { $ref: "#/components/schemas/CustomerCode" }
                due_at: { $ref: "#/components/schemas/Due" }
                metadata: { $ref: "#/components/schemas/Metadata" }
                account: { type: string, description: "Which of the shop's account numbers the QR code pays. Left out, the first." }
                return_url: { $ref: "#/components/schemas/ReturnURL" }
            example:
              reference: web-1042
              amount: 1500000
              deposit: 500000
              title: Áo dài lụa
              customer: { name: Nguyễn Văn An, phone: "0901234567", email: an@example.com }
              due_at: "2030-03-05"
              metadata: { channel: web }
      responses:
        "201": { $ref: "#/components/responses/Order" }
        "200": { $ref: "#/components/responses/RepeatedOrder" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/orders/{code}:
    parameters: [{ $ref: "#/components/parameters/code" }]
    get:
      tags: [Orders]
      operationId: getOrder
      summary: Read an order
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    patch:
      tags: [Orders]
      operationId: changeOrder
      summary: Change an order
      description: A field that is left out stays. `metadata` is replaced whole.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              minProperties: 1
              properties:
                amount: { $ref: "#/components/schemas/Amount" }
                deposit: { $ref: "#/components/schemas/Deposit" }
                title: { $ref: "#/components/schemas/Title" }
                customer: { $ref: "#/components/schemas/Customer" }
                customer_code: { $ref: "#/components/schemas/CustomerCode" }
                due_at: { $ref: "#/components/schemas/Due" }
                metadata: { $ref: "#/components/schemas/Metadata" }
                account: { type: string, description: "Which of the shop's account numbers the QR code pays. Left out, the first." }
                return_url: { $ref: "#/components/schemas/ReturnURL" }
                version: { $ref: "#/components/schemas/Seen" }
            example: { amount: 1800000 }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/orders/{code}/cancel:
    parameters: [{ $ref: "#/components/parameters/code" }]
    post:
      tags: [Orders]
      operationId: cancelOrder
      summary: Cancel an order
      description: What it was paid stays on it until refunded, moved or kept.
      requestBody: { $ref: "#/components/requestBodies/Seen" }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/orders/{code}/reopen:
    parameters: [{ $ref: "#/components/parameters/code" }]
    post:
      tags: [Orders]
      operationId: reopenOrder
      summary: Take back a cancellation
      description: The money that waits as `cancelled_order` is decided again.
      requestBody: { $ref: "#/components/requestBodies/Seen" }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/orders/{code}/keep:
    parameters: [{ $ref: "#/components/parameters/code" }]
    post:
      tags: [Orders]
      operationId: keepMoney
      summary: Say that the shop keeps a cancelled order's money
      description: It ends the warning about what the order holds now.
      requestBody: { $ref: "#/components/requestBodies/Seen" }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/orders/{code}/undo:
    parameters: [{ $ref: "#/components/parameters/code" }]
    post:
      tags: [Orders]
      operationId: undoOnOrder
      summary: Undo the last cancel, reopen or keep
      description: Send the `version` that the act gave. It is refused if anything that the act changed has changed again.
      requestBody: { $ref: "#/components/requestBodies/Seen" }
      responses:
        "200": { $ref: "#/components/responses/Order" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/orders/{code}/erase:
    parameters: [{ $ref: "#/components/parameters/code" }]
    post:
      tags: [Orders]
      operationId: eraseCustomer
      summary: Erase the order's customer
      description: Clears the customer, title, metadata, return address and entries' notes of this order and of each order with the same phone or email. The money stays.
      responses:
        "200":
          description: The orders that were cleared.
          content:
            application/json:
              schema: { type: object, required: [order_codes], properties: { order_codes: { type: array, items: { type: string } } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/orders/{code}/entries:
    parameters: [{ $ref: "#/components/parameters/code" }]
    post:
      tags: [Orders]
      operationId: addEntry
      summary: Book cash or a refund
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind, amount, idempotency_key]
              properties:
                kind: { type: string, enum: [cash, refund] }
                amount: { $ref: "#/components/schemas/Amount" }
                note: { type: string, maxLength: 200 }
                idempotency_key: { type: string, maxLength: 200, description: Unique within the order. Never forgotten. }
                booked_at: { type: string, description: "The day or the time at which the money changed hands, within the last 300 days. Left out, now." }
                still_owed: { type: boolean, description: "For a refund on an order that owed nothing: bill the money again. Otherwise it counts as returned goods." }
                for_goods: { type: boolean, description: "Needed for returned goods while the order's customer has credit, which then stays. Credit is refunded on the customer." }
                version: { $ref: "#/components/schemas/Seen" }
            example: { kind: cash, amount: 200000, note: Trả tại quầy, idempotency_key: receipt-77 }
      responses:
        "201": { $ref: "#/components/responses/Order" }
        "200": { $ref: "#/components/responses/RepeatedOrder" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/customers:
    get:
      tags: [Customers]
      operationId: listCustomers
      summary: List customers, those who owe most first
      parameters:
        - { name: q, in: query, description: "Words of the name or e-mail address, or part of a code, reference or phone. Accents are optional.", schema: { type: string }, example: nguyen an }
        - { name: reference, in: query, schema: { type: string }, example: HS017 }
        - { name: owing, in: query, description: Only those who owe money., schema: { type: boolean, enum: [true] }, example: true }
        - $ref: "#/components/parameters/limit"
        - { name: cursor, in: query, description: The `next` of the page before., schema: { type: string } }
      responses:
        "200":
          description: One page, with the sums of the whole list.
          content:
            application/json:
              schema:
                type: object
                required: [customers, next, total]
                properties:
                  customers: { type: array, items: { $ref: "#/components/schemas/Payer" } }
                  next: { $ref: "#/components/schemas/Next" }
                  total:
                    type: object
                    required: [count, owed, overdue, credit]
                    properties:
                      count: { type: integer, format: int64 }
                      owed: { type: integer, format: int64 }
                      overdue: { type: integer, format: int64 }
                      credit: { type: integer, format: int64 }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    post:
      tags: [Customers]
      operationId: createCustomer
      summary: Create a customer with a permanent code
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reference]
              properties:
                reference: { type: string, maxLength: 200, description: The shop's name for the customer. It makes a repeat harmless. }
                code: { type: string, description: "As an order's, and no order may have it. Left out, one is generated, which is safer." }
                name: { type: string, maxLength: 200 }
                phone: { type: string }
                email: { type: string }
            example: { reference: HS017, name: Nguyễn Văn An, phone: "0901234567" }
      responses:
        "201": { $ref: "#/components/responses/Payer" }
        "200": { $ref: "#/components/responses/Payer" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/customers/{code}:
    parameters: [{ $ref: "#/components/parameters/customer" }]
    get:
      tags: [Customers]
      operationId: getCustomer
      summary: Read a customer, with their open orders and plans
      responses:
        "200": { $ref: "#/components/responses/Payer" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    patch:
      tags: [Customers]
      operationId: changeCustomer
      summary: Change a customer's details
      description: Their orders follow, where they had the old ones.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: { type: string, maxLength: 200 }
                phone: { type: string }
                email: { type: string }
                version: { $ref: "#/components/schemas/Seen" }
            example: { phone: "0907654321" }
      responses:
        "200": { $ref: "#/components/responses/Payer" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/customers/{code}/entries:
    parameters: [{ $ref: "#/components/parameters/customer" }]
    post:
      tags: [Customers]
      operationId: addCustomerEntry
      summary: Book cash across a customer's orders, or refund their credit
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind, amount, idempotency_key]
              properties:
                kind: { type: string, enum: [cash, refund] }
                amount: { $ref: "#/components/schemas/Amount" }
                note: { type: string, maxLength: 200 }
                idempotency_key: { type: string, maxLength: 200, description: Unique within the customer. Never forgotten. }
                booked_at: { type: string, description: As for an order. }
                version: { $ref: "#/components/schemas/Seen" }
            example: { kind: cash, amount: 200000, idempotency_key: receipt-78 }
      responses:
        "201": { $ref: "#/components/responses/Payer" }
        "200": { $ref: "#/components/responses/Payer" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/customers/{code}/erase:
    parameters: [{ $ref: "#/components/parameters/customer" }]
    post:
      tags: [Customers]
      operationId: eraseCustomerByCode
      summary: Erase a customer
      description: As for an order, and for all of theirs. Their plans are paused. The code and the money stay.
      responses:
        "200":
          description: The orders that were cleared.
          content:
            application/json:
              schema: { type: object, required: [order_codes], properties: { order_codes: { type: array, items: { type: string } } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/customers/{code}/plans/{name}:
    parameters:
      - $ref: "#/components/parameters/customer"
      - { name: name, in: path, required: true, description: "The plan's name. Case, accents and punctuation do not count.", schema: { type: string, maxLength: 40 } }
    put:
      tags: [Customers]
      operationId: putPlan
      summary: Make or replace a monthly plan
      description: It makes one order for each month, at once if the day has come, and else in the hourly sweep. Those that are made stay as they are.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: { $ref: "#/components/schemas/Amount" }
                title: { type: string, maxLength: 200, description: "Its orders have this, or else its name, and the month." }
                day: { type: integer, minimum: 1, maximum: 31, default: 1, description: The day on which it bills. 31 is the month's last. }
                due_days: { type: integer, minimum: 0, maximum: 365, default: 0, description: From that day to the due day. }
                from: { type: string, description: "The first month, such as 2027-02. Left out, as it is, or this month." }
                until: { type: string, description: The last month. Empty for none. }
                paused: { type: boolean, description: A month whose day passes meanwhile is never billed. }
                confirm: { type: boolean, description: "Needed for a `from` before this month, since every month from it is billed." }
                again: { type: boolean, description: "Needed if a list, or an order or a plan of the same sum, bills the customer for one of its months already." }
            example: { amount: 800000, title: Học phí, day: 1, due_days: 9 }
      responses:
        "200": { $ref: "#/components/responses/Payer" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      tags: [Customers]
      operationId: deletePlan
      summary: Remove a plan
      responses:
        "200": { $ref: "#/components/responses/Payer" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions:
    get:
      tags: [Transactions]
      operationId: listTransactions
      summary: List transactions, newest first
      parameters:
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/direction"
        - $ref: "#/components/parameters/gateway"
        - $ref: "#/components/parameters/order_code"
        - $ref: "#/components/parameters/customer_code"
        - $ref: "#/components/parameters/account"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/waiting"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [transactions, next]
                properties:
                  transactions: { type: array, items: { $ref: "#/components/schemas/Transaction" } }
                  next: { $ref: "#/components/schemas/Next" }
                  totals: { $ref: "#/components/schemas/Totals" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/export:
    get:
      tags: [Transactions]
      operationId: exportTransactions
      summary: Download transactions for Excel, oldest first
      description: On Lambda the file may be 4 MiB after compression, so accept gzip. A larger one gets 413.
      parameters:
        - { name: format, in: query, schema: { type: string, enum: [csv, xlsx], default: csv }, example: csv }
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/direction"
        - $ref: "#/components/parameters/gateway"
        - $ref: "#/components/parameters/order_code"
        - $ref: "#/components/parameters/customer_code"
        - $ref: "#/components/parameters/account"
        - $ref: "#/components/parameters/label"
        - $ref: "#/components/parameters/waiting"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: The file. CSV is UTF-8 with a byte order mark.
          content:
            text/csv: { schema: { type: string } }
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      tags: [Transactions]
      operationId: getTransaction
      summary: Read a transaction, with its likely orders
      responses:
        "200": { $ref: "#/components/responses/Transaction" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/{id}/assign:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Transactions]
      operationId: assignTransaction
      summary: Put a transaction on an order, split it, or give it to a customer
      description: Give `order_code`, `allocations` or `customer_code`. They replace what it had. An assigned debit is a refund.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                order_code: { type: string }
                customer_code: { type: string }
                only_rest: { type: boolean, description: "With `customer_code`: its orders keep their shares, and only the rest moves, which may be another's credit." }
                allocations:
                  type: array
                  maxItems: 500
                  description: Together at most the transaction's amount.
                  items:
                    type: object
                    required: [order_code, amount]
                    properties:
                      order_code: { type: string }
                      amount: { $ref: "#/components/schemas/Amount" }
                      fee: { $ref: "#/components/schemas/Fee" }
                      still_owed: { type: boolean, description: For this share alone. }
                      order_version: { $ref: "#/components/schemas/Seen" }
                still_owed: { type: boolean, description: "For a refund, also one that is on the order already: true bills the money again, and false says that goods came back. Left out, the order's sums decide." }
                version: { $ref: "#/components/schemas/Seen" }
            example: { order_code: DH1042 }
      responses:
        "200": { $ref: "#/components/responses/Transaction" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/{id}/unassign:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Transactions]
      operationId: unassignTransaction
      summary: Take a transaction off its orders, or bring an ignored one back
      requestBody: { $ref: "#/components/requestBodies/Seen" }
      responses:
        "200": { $ref: "#/components/responses/Transaction" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/{id}/ignore:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Transactions]
      operationId: ignoreTransaction
      summary: Take a transaction out of every sum
      requestBody: { $ref: "#/components/requestBodies/Seen" }
      responses:
        "200": { $ref: "#/components/responses/Transaction" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/{id}/label:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Transactions]
      operationId: labelTransaction
      summary: Say what money is that belongs to no order
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [label]
              properties:
                label: { $ref: "#/components/schemas/Label" }
                version: { $ref: "#/components/schemas/Seen" }
            example: { label: sale }
      responses:
        "200": { $ref: "#/components/responses/Transaction" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/{id}/undo:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Transactions]
      operationId: undoOnTransaction
      summary: Undo the last act on a transaction, or the entry that made it
      description: Send the `version` that the act gave. It is refused if anything that the act changed has changed again.
      requestBody: { $ref: "#/components/requestBodies/Seen" }
      responses:
        "200": { $ref: "#/components/responses/Transaction" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/label:
    post:
      tags: [Transactions]
      operationId: labelMany
      summary: Label many transactions, all or none
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [label, transactions]
              properties:
                label: { $ref: "#/components/schemas/Label" }
                transactions:
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items:
                    type: object
                    required: [id]
                    properties:
                      id: { type: integer, format: int64 }
                      version: { $ref: "#/components/schemas/Seen" }
            example: { label: sale, transactions: [{ id: 2 }, { id: 3 }] }
      responses:
        "200":
          description: Those that changed. `undo` on the first of them takes back the whole act.
          content:
            application/json:
              schema:
                type: object
                required: [transactions]
                properties:
                  transactions: { type: array, items: { $ref: "#/components/schemas/Transaction" } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/transactions/{id}/pair:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Transactions]
      operationId: pairTransaction
      summary: Say that a debit is a refund that was booked by hand
      description: The debit takes the entry's place, so that the refund counts once. `unassign` on the debit gives the entry its place back.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [entry_id]
              properties:
                entry_id: { type: integer, format: int64, description: The debit's `related_id`. }
                version: { $ref: "#/components/schemas/Seen" }
            example: { entry_id: 5 }
      responses:
        "200": { $ref: "#/components/responses/Transaction" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/audit:
    get:
      tags: [Transactions]
      operationId: listActs
      summary: List what changed the books, newest first
      parameters:
        - $ref: "#/components/parameters/order_code"
        - $ref: "#/components/parameters/customer_code"
        - { name: transaction_id, in: query, schema: { type: integer, format: int64 }, example: 1 }
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [acts, next]
                properties:
                  acts: { type: array, items: { $ref: "#/components/schemas/Act" } }
                  next: { $ref: "#/components/schemas/Next" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/events:
    get:
      tags: [Events]
      operationId: listEvents
      summary: Follow the events of the last 30 days, oldest first
      description: Keep `next` and send it as `after`. A reader that does so misses nothing.
      parameters:
        - { name: after, in: query, description: The `next` of the page before., schema: { type: string }, example: "0" }
        - { name: type, in: query, description: One type or several with commas., schema: { type: string }, example: "order.settled,order.cancelled" }
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [events, next]
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  next: { type: string, description: "Where to go on, also after an empty page." }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    post:
      tags: [Events]
      operationId: emitEvent
      summary: Add an event of the shop's own, for its rules
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [type]
              properties:
                type: { type: string, description: "`custom.` and a name." }
                data: { type: object, description: At most 64 KiB. }
                idempotency_key: { type: string, maxLength: 200, description: Remembered for 30 days. }
            example: { type: custom.shipped, data: { order_code: DH1042, carrier: GHN }, idempotency_key: ship-1042 }
      responses:
        "201": { $ref: "#/components/responses/Event" }
        "200": { $ref: "#/components/responses/Event" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/events/{id}/resend:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    post:
      tags: [Events]
      operationId: resendEvent
      summary: Send an event to the forward address again
      description: It keeps its id, and starts no rule.
      responses:
        "200": { $ref: "#/components/responses/Event" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/rules:
    get:
      tags: [Rules]
      operationId: listRules
      summary: List the rules
      responses:
        "200":
          description: All of them.
          content:
            application/json:
              schema: { type: object, required: [rules], properties: { rules: { type: array, items: { $ref: "#/components/schemas/Rule" } } } }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/rules/{name}:
    parameters: [{ $ref: "#/components/parameters/name" }]
    get:
      tags: [Rules]
      operationId: getRule
      summary: Read a rule
      responses:
        "200": { $ref: "#/components/responses/Rule" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    put:
      tags: [Rules]
      operationId: putRule
      summary: Create or replace a rule
      description: A fault is refused with its place, such as `do[0].zalo.template`.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Rule" }
            example: { when: order.settled, if: order.amount >= 1000, do: [{ telegram: { text: "Giao đơn {{ order.code }}" } }] }
      responses:
        "201": { $ref: "#/components/responses/Rule" }
        "200": { $ref: "#/components/responses/Rule" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      tags: [Rules]
      operationId: deleteRule
      summary: Delete a rule
      description: The reply is the rule as it was.
      responses:
        "200": { $ref: "#/components/responses/Rule" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/rules/{name}/preview:
    parameters: [{ $ref: "#/components/parameters/name" }]
    post:
      tags: [Rules]
      operationId: previewRule
      summary: See what a rule would send, without sending it
      description: Name one example, or none to use a recent event.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                event_id: { type: string }
                order_code: { type: string }
                transaction_id: { type: integer, format: int64 }
                data: { type: object, description: For a rule on an event of the shop's own. }
            example: { order_code: DH1042 }
      responses:
        "200":
          description: The preview.
          content: { application/json: { schema: { $ref: "#/components/schemas/Preview" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/rules/{name}/run:
    parameters: [{ $ref: "#/components/parameters/name" }]
    post:
      tags: [Rules]
      operationId: runRule
      summary: Run a rule on one order now, if its condition holds
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [order_code, idempotency_key]
              properties:
                order_code: { type: string }
                idempotency_key: { type: string, maxLength: 200, description: A repeat gives the first run. }
                transaction_id: { type: integer, format: int64, description: "The payment, for a receipt of an order that has several." }
                confirm: { type: boolean, description: Send a receipt that has gone already. }
            example: { order_code: DH1042, idempotency_key: again-DH1042 }
      responses:
        "201": { $ref: "#/components/responses/Run" }
        "200": { $ref: "#/components/responses/Run" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/rules/{name}/resume:
    parameters: [{ $ref: "#/components/parameters/name" }]
    post:
      tags: [Rules]
      operationId: resumeRule
      summary: Let a rule that is held at its hourly limit go on
      responses:
        "200": { $ref: "#/components/responses/Rule" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/runs:
    get:
      tags: [Rules]
      operationId: listRuns
      summary: List the runs of rules, newest first
      parameters:
        - { name: rule, in: query, schema: { type: string }, example: ship }
        - { name: status, in: query, schema: { $ref: "#/components/schemas/RunStatus" }, example: failed }
        - $ref: "#/components/parameters/order_code"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [runs, next]
                properties:
                  runs: { type: array, items: { $ref: "#/components/schemas/Run" } }
                  next: { $ref: "#/components/schemas/Next" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/runs/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      tags: [Rules]
      operationId: getRun
      summary: Read a run and its actions
      responses:
        "200": { $ref: "#/components/responses/Run" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/runs/{id}/retry:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Rules]
      operationId: retryRun
      summary: Try a run's failed actions again
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                action: { type: integer, description: Only the action with this number. }
                confirm: { type: boolean, description: "Also send a message whose status is `unknown`, which the customer may then get twice." }
                retries: { type: integer, description: "The action's `retries` as you saw it, so that a second press sends nothing." }
                values:
                  type: object
                  description: "Corrects values of a failed `create_order`, by name: `amount`, `customer.phone`, `metadata.NAME`. The rest come from the rule, as does one that is given as it was and cannot be read."
                  additionalProperties: { type: string }
            example: { action: 0 }
      responses:
        "200": { $ref: "#/components/responses/Run" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/runs/{id}/dismiss:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Rules]
      operationId: dismissRun
      summary: Say that a failed run needs no more care
      responses:
        "200": { $ref: "#/components/responses/Run" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/tasks:
    post:
      tags: [Tasks]
      operationId: submitTask
      summary: Queue a Telegram message or an event
      description: It goes to the chat or the address in the settings. No task can name its own.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind, payload]
              properties:
                kind: { type: string, enum: [telegram.send, webhook.send] }
                payload:
                  oneOf:
                    - title: telegram.send
                      type: object
                      required: [text]
                      properties:
                        text: { type: string, minLength: 1, maxLength: 4096, description: Plain text. Most emoji count as two characters. }
                    - title: webhook.send
                      type: object
                      required: [type, data]
                      properties:
                        type: { type: string, pattern: "^[A-Za-z0-9_.-]{1,100}$" }
                        data: { nullable: true, description: Any JSON. }
                idempotency_key: { type: string, maxLength: 200, description: Remembered until 30 days after the task completes or is cancelled. }
                run_at: { type: string, description: "Not before this time, at most 5 years ahead. Without a zone it is Vietnam time." }
            example: { kind: telegram.send, payload: { text: Sắp hết áo size M }, idempotency_key: stock-m-1, run_at: "2027-03-05T09:15:00+07:00" }
      responses:
        "201":
          description: Queued.
          content: { application/json: { schema: { $ref: "#/components/schemas/Receipt" } } }
        "200":
          description: The key is known. This is the first task, as it now stands.
          content: { application/json: { schema: { $ref: "#/components/schemas/Receipt" } } }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/tasks/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      tags: [Tasks]
      operationId: getTask
      summary: Read a task and its errors
      responses:
        "200": { $ref: "#/components/responses/Task" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/tasks/{id}/cancel:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      tags: [Tasks]
      operationId: cancelTask
      summary: Cancel a task that has not been sent
      responses:
        "200": { $ref: "#/components/responses/Task" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/wake:
    post:
      tags: [Tasks]
      operationId: wake
      summary: Wake the drainer
      description: For after SQL has called `tingting.enqueue`. Any body is ignored.
      responses:
        "202": { $ref: "#/components/responses/Status" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/zalo/{oa_id}/token:
    get:
      tags: [Zalo]
      operationId: getZaloToken
      summary: Read an Official Account's access token
      description: Reading never causes a refresh. Read before each use, because a rotation ends the old token at once.
      security: [{ zaloReadKey: [] }]
      parameters:
        - { name: oa_id, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: A token with at least 10 minutes to live.
          content:
            application/json:
              schema:
                type: object
                required: [access_token, expires_at, generation]
                properties:
                  access_token: { type: string }
                  expires_at: { $ref: "#/components/schemas/Time" }
                  generation: { type: integer, format: int64, description: Rises with each new token. }
                  appsecret_proof: { type: string, description: For Zalo's header of this name. }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503":
          description: No usable token, as with `token_expiring` and `token_lost`.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /v1/zalo/{oa_id}/proxy/{path}:
    summary: Call Zalo without holding the token
    description: |
      Passes the method, query and body to Zalo with the token and its proof, and gives Zalo's answer as it is. The call is repeated
      once, and only if Zalo refused the token and a newer one exists. A body may have 6 MiB (4 MiB on AWS), and an answer 4 MiB.
    parameters:
      - { name: oa_id, in: path, required: true, schema: { type: string } }
      - name: path
        in: path
        required: true
        description: Zalo's own path, with its slashes. With `business/` before it, the call goes to Zalo's business host.
        schema: { type: string }
        example: v2.0/oa/getoa
    get: &proxied
      tags: [Zalo]
      operationId: getFromZalo
      security: [{ zaloReadKey: [] }]
      responses:
        "401": { $ref: "#/components/responses/Unauthorized" }
        "502":
          description: Zalo may have done what was asked, but its answer did not arrive or is too large. Do not send it again blindly.
          content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
        default:
          description: Zalo's answer, in which `error` is a number. If `error` is an object, Tingting has refused, and Zalo did nothing.
          content: { "*/*": { schema: {} } }
    post: { <<: *proxied, operationId: postToZalo, requestBody: &forZalo { content: { "*/*": { schema: {} }, application/json: { schema: { type: object }, example: {} } } } }
    put: { <<: *proxied, operationId: putToZalo, requestBody: *forZalo }
    patch: { <<: *proxied, operationId: patchAtZalo, requestBody: *forZalo }
    delete: { <<: *proxied, operationId: deleteAtZalo }

  /zalo/callback:
    get:
      tags: [Zalo]
      operationId: completeConsent
      summary: Finish connecting an Official Account
      description: Zalo sends the admin's browser here. The signed `state` is the key.
      security: []
      parameters:
        - { name: state, in: query, schema: { type: string } }
        - { name: code, in: query, schema: { type: string } }
        - { name: oa_id, in: query, schema: { type: string } }
      responses:
        default:
          description: A page that says whether it worked. 200 if it did.
          content: { text/html: {} }

  /webhooks/sepay:
    post:
      tags: [Webhooks]
      operationId: sepayWebhook
      summary: Take a transfer from SePay
      security: [{ sepayKey: [] }, { sepaySignature: [] }]
      requestBody:
        required: true
        content:
          application/json: { schema: { type: object } }
          application/x-www-form-urlencoded: { schema: { type: object } }
          multipart/form-data: { schema: { type: object } }
      responses:
        "200": { $ref: "#/components/responses/Stored" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /webhooks/casso:
    post:
      tags: [Webhooks]
      operationId: cassoWebhook
      summary: Take transfers from Casso
      security: [{ cassoToken: [] }, { cassoSignature: [] }]
      requestBody: { required: true, content: { application/json: { schema: { type: object } } } }
      responses:
        "200": { $ref: "#/components/responses/Stored" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /webhooks/payos:
    post:
      tags: [Webhooks]
      operationId: payosWebhook
      summary: Take a payment from payOS
      description: The body's `signature` must be made with `TINGTING_PAYOS_CHECKSUM_KEY`.
      security: []
      requestBody: { required: true, content: { application/json: { schema: { type: object } } } }
      responses:
        "200": { $ref: "#/components/responses/Stored" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "429": { $ref: "#/components/responses/Throttled" }
        default: { $ref: "#/components/responses/Error" }

  /webhooks/woocommerce:
    post:
      tags: [Webhooks]
      operationId: woocommerceWebhook
      summary: Take an order from WooCommerce
      security: [{ woocommerceSignature: [] }]
      requestBody: { required: true, content: { application/json: { schema: { type: object } } } }
      responses:
        default:
          description: 200 once it is stored, 401 for a wrong signature, and 404 while WooCommerce is not set up.

  /webhooks/telegram:
    post:
      tags: [Webhooks]
      operationId: telegramWebhook
      summary: Take a button press or a command from Telegram
      security: [{ telegramSecret: [] }]
      requestBody: { required: true, content: { application/json: { schema: { type: object } } } }
      responses:
        default:
          description: 200 once it is done, 401 for a wrong secret, and 404 while the bot is not set up.

  /webhooks/zalo-bot:
    post:
      tags: [Webhooks]
      operationId: zaloBotWebhook
      summary: Take a message to the Zalo bot, while the console looks for its chat
      security: [{ zaloBotSecret: [] }]
      requestBody: { required: true, content: { application/json: { schema: { type: object } } } }
      responses:
        default:
          description: 200 once it is read, and 401 for a wrong secret.

  /webhooks/in/{name}:
    post:
      tags: [Webhooks]
      operationId: hook
      summary: Turn a form's or a platform's call into the event custom.NAME
      description: A repeat makes no event. It has the same id in either header within 30 days or, with no id, the same data within ten minutes.
      security: [{ hookKey: [] }, { hookKeyInAddress: [] }]
      parameters:
        - { name: name, in: path, required: true, description: The NAME of TINGTING_HOOK_NAME_KEY in lower case., schema: { type: string } }
        - { name: Idempotency-Key, in: header, schema: { type: string } }
        - { name: webhook-id, in: header, schema: { type: string } }
      requestBody:
        required: true
        description: At most 200 KiB of data, 16 levels deep. Of a file, only the name is kept.
        content:
          application/json: { schema: { type: object }, example: { name: Lan, amount: 1tr5 } }
          application/x-www-form-urlencoded: { schema: { type: object } }
          multipart/form-data: { schema: { type: object } }
      responses:
        default:
          description: 200 once it is stored or spooled, 400 or 413 for its body, 401 for a wrong key, and 404 for an unknown hook. After 429 or 503, send it again.

  /healthz:
    get:
      tags: [Service]
      operationId: health
      summary: See that the API answers
      description: It does not touch the database, so polling it lets that sleep.
      security: []
      responses:
        "200": { $ref: "#/components/responses/Status" }

  /openapi.yaml:
    get:
      tags: [Service]
      operationId: describe
      summary: Read this description
      security: []
      responses:
        "200":
          description: This document.
          content: { application/yaml: {} }

components:
  securitySchemes:
    apiKey: { type: http, scheme: bearer, description: "TINGTING_API_KEY, or TINGTING_OLD_API_KEY while that is set" }
    zaloReadKey: { type: http, scheme: bearer, description: "TINGTING_ZALO_READ_KEY, or TINGTING_OLD_ZALO_READ_KEY while that is set" }
    sepayKey: { type: apiKey, in: header, name: Authorization, description: "`Apikey` and TINGTING_SEPAY_API_KEY" }
    sepaySignature: { type: apiKey, in: header, name: X-SePay-Signature, description: Made with TINGTING_SEPAY_HMAC_SECRET }
    cassoToken: { type: apiKey, in: header, name: Secure-Token, description: TINGTING_CASSO_SECURE_TOKEN }
    cassoSignature: { type: apiKey, in: header, name: X-Casso-Signature, description: Made with TINGTING_CASSO_HMAC_SECRET }
    woocommerceSignature: { type: apiKey, in: header, name: X-WC-Webhook-Signature, description: Set by `tingting woo setup` }
    telegramSecret: { type: apiKey, in: header, name: X-Telegram-Bot-Api-Secret-Token, description: Set by `tingting telegram setup` }
    zaloBotSecret: { type: apiKey, in: header, name: X-Bot-Api-Secret-Token, description: Set by the console }
    hookKey: { type: http, scheme: bearer, description: The hook's TINGTING_HOOK_NAME_KEY }
    hookKeyInAddress: { type: apiKey, in: query, name: key, description: "The same, for a sender that cannot set a header" }

  parameters:
    code: { name: code, in: path, required: true, description: The order's code., schema: { type: string } }
    customer: { name: code, in: path, required: true, description: The customer's code., schema: { type: string } }
    customer_code: { name: customer_code, in: query, schema: { type: string }, example: HS017 }
    id: { name: id, in: path, required: true, schema: { type: integer, format: int64 } }
    name: { name: name, in: path, required: true, description: The rule's name., schema: { type: string } }
    status: { name: status, in: query, description: One status or several with commas., schema: { type: string }, example: "unmatched,review" }
    direction: { name: direction, in: query, schema: { $ref: "#/components/schemas/Direction" }, example: in }
    gateway: { name: gateway, in: query, schema: { $ref: "#/components/schemas/Gateway" }, example: sepay }
    order_code: { name: order_code, in: query, schema: { type: string }, example: DH1042 }
    account: { name: account, in: query, description: One of the shop's account numbers., schema: { type: string }, example: "0123456789" }
    label: { name: label, in: query, schema: { $ref: "#/components/schemas/Label" }, example: sale }
    waiting: { name: waiting, in: query, description: Only money that waits for a person., schema: { type: boolean, enum: [true] }, example: true }
    q: { name: q, in: query, description: "Words of the memo, an amount, a bank reference, or whatever finds its order. Accents are optional.", schema: { type: string }, example: coc }
    from: { name: from, in: query, description: "The first day, in Vietnam: 2027-03-05 or 05/03/2027.", schema: { type: string }, example: "2027-03-01" }
    to: { name: to, in: query, description: "The last day, included.", schema: { type: string }, example: "2027-03-31" }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }, example: 50 }
    cursor: { name: cursor, in: query, description: The `next` of the page before., schema: { type: string }, example: "120" }

  requestBodies:
    Seen:
      content:
        application/json:
          schema: { type: object, properties: { version: { $ref: "#/components/schemas/Seen" } } }
          example: {}

  responses:
    Event:
      description: The event.
      content: { application/json: { schema: { $ref: "#/components/schemas/Event" } } }
    Rule:
      description: The rule.
      content: { application/json: { schema: { $ref: "#/components/schemas/Rule" } } }
    Run:
      description: The run.
      content: { application/json: { schema: { $ref: "#/components/schemas/Run" } } }
    Task:
      description: The task.
      content: { application/json: { schema: { $ref: "#/components/schemas/Task" } } }
    Order:
      description: The order.
      content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
    Payer:
      description: The customer.
      content: { application/json: { schema: { $ref: "#/components/schemas/Payer" } } }
    RepeatedOrder:
      description: A repeat, which changed nothing. This is the order as it now stands.
      content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
    Transaction:
      description: The transaction.
      content: { application/json: { schema: { $ref: "#/components/schemas/Transaction" } } }
    Stored:
      description: Stored, now or before.
      content:
        application/json:
          schema: { type: object, required: [success], properties: { success: { type: boolean, enum: [true] } } }
    Status:
      description: Done.
      content:
        application/json:
          schema: { type: object, required: [status], properties: { status: { type: string } } }
    Invalid:
      description: The request is wrong, and the message says how.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Unauthorized:
      description: The key or signature is missing or wrong.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    NotFound:
      description: There is no such thing.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Conflict:
      description: The request contradicts what is stored.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }
    Throttled:
      description: On AWS, API Gateway's answer to too many requests. Nothing was done, so wait a second and send it again.
      content: { application/json: { schema: { type: object, properties: { message: { type: string } } } } }
    Error:
      description: 404 if the route's key is not set, 413 for a body over 1 MiB, 503 if the database failed, or 500 for a fault of Tingting's. After a 503, send the request again.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }

  schemas:
    Amount: { type: integer, format: int64, minimum: 1, maximum: 9999999999999 }
    Deposit: { type: integer, format: int64, minimum: 0, description: "The part to pay first, at most the amount. 0 for none." }
    Fee: { type: integer, format: int64, minimum: 0, description: "Pays the order besides the amount, though a shipper or a gateway took it. Only for money in." }
    Time: { type: string, format: date-time }
    Direction: { type: string, enum: [in, out] }
    Gateway: { type: string, enum: [sepay, casso, payos, cash, refund, opening] }
    Label: { type: string, enum: ["", sale, expense, private], description: Empty for none. }
    Seen: { type: integer, format: int64, description: "The `version` that you last saw. If it has changed since, nothing is done and the reply is 409." }
    CustomerCode: { type: string, description: "The customer whose order it is. Where `customer` is blank, it has their details." }
    Title: { type: string, maxLength: 200, description: What the order is for. }
    Due: { type: string, nullable: true, description: "A time, or a day, which means 09:00 in Vietnam. Null for none." }
    Metadata: { type: object, maxProperties: 20, additionalProperties: { type: string, maxLength: 500 } }
    ReturnURL:
      type: string
      maxLength: 2000
      description: Where the pay page sends a customer who has paid, with `order_code` added. HTTPS, or loopback. Empty for none. A visit there proves no payment.
    RunStatus: { type: string, enum: [waiting, done, skipped, failed, unknown] }
    ReasonCode: { type: string, description: "A name for the reason that does not change, such as `no_phone`. It may be empty." }
    TaskStatus: { type: string, enum: [pending, processing, completed, failed] }
    Next: { type: string, nullable: true, description: The `cursor` of the next page. Null on the last. }

    Customer:
      type: object
      properties:
        name: { type: string, maxLength: 200 }
        phone: { type: string, description: "Typed in any usual way, and kept as digits." }
        email: { type: string }

    Order:
      type: object
      required:
        [code, reference, title, customer, amount, deposit, paid, returned, refunded, fees, kept, owed, status, version, due_at,
         metadata, account, return_url, placed_at, created_at, updated_at, qr, pay_url, transactions]
      properties:
        code: { type: string }
        reference: { type: string }
        title: { $ref: "#/components/schemas/Title" }
        customer: { $ref: "#/components/schemas/Customer" }
        customer_code: { $ref: "#/components/schemas/CustomerCode" }
        amount: { $ref: "#/components/schemas/Amount" }
        deposit: { $ref: "#/components/schemas/Deposit" }
        paid: { type: integer, format: int64, minimum: 0, description: "Money in and fees, less refunds." }
        returned: { type: integer, format: int64, minimum: 0, description: "Refunded for goods that came back, and not billed again." }
        refunded: { type: integer, format: int64, minimum: 0, description: All that went back. }
        fees: { type: integer, format: int64, minimum: 0, description: The part of `paid` that never reached the shop. }
        kept: { type: integer, format: int64, minimum: 0, description: The part of a cancelled order's `paid` that the shop has said it keeps. }
        owed: { type: integer, format: int64, minimum: 0, description: What the customer has yet to pay. }
        status: { type: string, enum: [pending, partial, deposited, paid, overpaid, cancelled] }
        version: { type: integer, format: int64, description: Rises with every change. }
        due_at: { type: string, format: date-time, nullable: true }
        metadata: { $ref: "#/components/schemas/Metadata" }
        account: { type: string, description: The account that its QR code pays. }
        return_url: { $ref: "#/components/schemas/ReturnURL" }
        placed_at: { type: string, format: date-time, description: "When the customer ordered, which for WooCommerce is before `created_at`." }
        created_at: { $ref: "#/components/schemas/Time" }
        updated_at: { $ref: "#/components/schemas/Time" }
        qr: { type: string, description: The VietQR payload for what is due now. Empty if nothing is due or no bank is set. }
        pay_url: { type: string, description: The customer's page. Empty if that is off. }
        transactions: { type: array, items: { $ref: "#/components/schemas/Transaction" } }
        payment: { $ref: "#/components/schemas/Payment" }

    Payer:
      type: object
      description: A customer with a permanent code. The list and events leave out `bills` and `plans`.
      required: [code, reference, name, phone, email, owed, overdue, open_orders, credit, version, created_at, updated_at, qr, pay_url]
      properties:
        code: { type: string }
        reference: { type: string }
        name: { type: string, maxLength: 200 }
        phone: { type: string }
        email: { type: string }
        owed: { type: integer, format: int64, minimum: 0 }
        overdue: { type: integer, format: int64, minimum: 0, description: The part of `owed` whose due day has ended. }
        open_orders: { type: integer }
        credit: { type: integer, format: int64, minimum: 0, description: It pays their next order. }
        version: { type: integer, format: int64, description: "Rises with every change, also of their orders and money." }
        created_at: { $ref: "#/components/schemas/Time" }
        updated_at: { $ref: "#/components/schemas/Time" }
        qr: { type: string, description: "The VietQR payload for `owed`, or with no amount if that is 0." }
        pay_url: { type: string, description: It never changes. }
        bills: { type: array, description: "The open orders, oldest due first.", items: { $ref: "#/components/schemas/Order" } }
        plans: { type: array, items: { $ref: "#/components/schemas/Plan" } }
        transaction: { $ref: "#/components/schemas/Transaction" } # the entry, in the reply to one
        payment: { $ref: "#/components/schemas/Payment" }
        due_on: { type: string, format: date, description: Only in the `data` of `customer.due`. }

    Plan:
      type: object
      required: [name, amount, title, day, due_days, from, until, paused, next_month, next_on]
      properties:
        name: { type: string }
        amount: { $ref: "#/components/schemas/Amount" }
        title: { type: string, maxLength: 200, description: "Its orders have this, or else its name, and the month." }
        day: { type: integer, minimum: 1, maximum: 31, default: 1, description: The day on which it bills. 31 is the month's last. }
        due_days: { type: integer, minimum: 0, maximum: 365, default: 0, description: From that day to the due day. }
        from: { type: string, description: "The first month, such as 2027-02. Left out, as it is, or this month." }
        until: { type: string, description: The last month. Empty for none. }
        paused: { type: boolean, description: A month whose day passes meanwhile is never billed. }
        next_month: { type: string, description: The first that is neither billed nor passed over. }
        next_on: { type: string, format: date, nullable: true, description: The day of its next order. Null if it is paused or has ended. }

    Payment:
      type: object
      description: Only in the `data` of a `payment_received` event.
      required: [transaction_id, amount]
      properties:
        transaction_id: { type: integer, format: int64 }
        amount: { $ref: "#/components/schemas/Amount" }

    Transaction:
      type: object
      required: [id, gateway, amount, direction, memo, booked_at, status, order_code, account, bank_reference, allocations, unallocated, label, version]
      properties:
        id: { type: integer, format: int64 }
        gateway: { $ref: "#/components/schemas/Gateway" }
        amount: { $ref: "#/components/schemas/Amount" }
        direction: { $ref: "#/components/schemas/Direction" }
        memo: { type: string, description: Written by the payer. Treat it as text. }
        booked_at: { $ref: "#/components/schemas/Time" }
        date_only: { type: boolean, description: The bank gave no time of day. }
        still_owed: { type: boolean, description: A person has said that the customer is to pay this refund again. }
        status: { type: string, enum: [pending, matched, unmatched, review, ignored] }
        order_code: { type: string, nullable: true, description: The first of `allocations`. }
        review_reason:
          type: string
          enum:
            [changed_repeat, possible_duplicate, test_transfer, other_account, odd_date, opening_balance, several_orders,
             cancelled_order, already_paid, amount_differs]
        related_id: { type: integer, format: int64, description: "The transaction that this may be a copy of, is paired with, or is the other side of." }
        account: { type: string }
        virtual_account: { type: string }
        bank_reference: { type: string }
        allocations:
          type: array
          description: Each order's share.
          items:
            type: object
            required: [order_code, amount]
            properties:
              order_code: { type: string }
              amount: { $ref: "#/components/schemas/Amount" }
              fee: { $ref: "#/components/schemas/Fee" }
              returned: { type: integer, format: int64, description: The part of a refund that was for goods that came back. }
        unallocated: { type: integer, format: int64, minimum: 0, description: The part that is on no order. }
        customer_code: { type: string, description: "Whose credit `unallocated` is. For a debit, that is credit which was refunded." }
        label: { $ref: "#/components/schemas/Label" }
        version: { type: integer, format: int64, description: Rises with every change. }
        likely_orders:
          type: array
          items: { type: string }
          description: Codes, best first. Only when one transaction is read.
        suggestions:
          type: array
          description: The same orders, each with its reason.
          items:
            type: object
            required: [order_code, clue]
            properties:
              order_code: { type: string }
              clue: { type: string, enum: [code, reference, near_code, phone, name, same_customer, amount] }

    Totals:
      type: object
      description: >-
        Of everything that the filter finds, on the first page of a filtered list. With `label` or `waiting` it is of the parts that
        no order has, and with `order_code` of that order's shares. Takings are part of money in, cash of takings, and refunds of money out.
      required: [count, money_in, money_out, takings, cash, refunds, fees]
      properties:
        count: { type: integer, format: int64 }
        money_in: { $ref: "#/components/schemas/Sum" }
        money_out: { $ref: "#/components/schemas/Sum" }
        takings: { $ref: "#/components/schemas/Sum" }
        cash: { $ref: "#/components/schemas/Sum" }
        refunds: { $ref: "#/components/schemas/Sum" }
        fees: { $ref: "#/components/schemas/Sum" }

    Sum:
      type: object
      required: [count, amount]
      properties:
        count: { type: integer, format: int64 }
        amount: { type: integer, format: int64 }

    Act:
      type: object
      required: [id, at, actor, act]
      properties:
        id: { type: integer, format: int64 }
        at: { $ref: "#/components/schemas/Time" }
        actor: { type: string, enum: [auto, api, console, telegram, command, rule, woocommerce] }
        person: { type: string, description: "A person's name, or a rule's." }
        act: { type: string, enum: [create, change, cancel, reopen, keep, erase, cash, refund, opening, match, unmatch, assign, move, unassign, ignore, label, returned, still_owed, credit, plan] }
        customer_code: { type: string }
        order_code: { type: string }
        from_order_code: { type: string }
        transaction_id: { type: integer, format: int64 }
        amount: { $ref: "#/components/schemas/Amount" }
        fee: { $ref: "#/components/schemas/Fee" }
        undo: { type: boolean, description: It takes back the act before it. }
        detail: { type: string, description: "A label, the fields that changed, or `credit` for a match of money that its customer had paid before. An act `label` without it took a label off." }
        before: { $ref: "#/components/schemas/Amounts" }
        after: { $ref: "#/components/schemas/Amounts" }

    Event:
      description: The same in the feed and as the body of a forwarded webhook.
      oneOf:
        - $ref: "#/components/schemas/OrderEvent"
        - $ref: "#/components/schemas/TransactionEvent"
        - $ref: "#/components/schemas/CustomerEvent"
        - $ref: "#/components/schemas/CustomEvent"
    EventID: { type: string, description: Also its `webhook-id` when it is forwarded. }
    Origin: { type: string, enum: [live, backfill, import] }

    OrderEvent:
      type: object
      description: Holds the order as it then stood.
      required: [id, type, timestamp, origin, data]
      properties:
        id: { $ref: "#/components/schemas/EventID" }
        type:
          type: string
          enum:
            [order.created, order.updated, order.payment_received, order.settled, order.due, order.pending, order.partial,
             order.deposited, order.paid, order.overpaid, order.cancelled]
        timestamp: { $ref: "#/components/schemas/Time" }
        origin: { $ref: "#/components/schemas/Origin" }
        data: { $ref: "#/components/schemas/Order" }

    TransactionEvent:
      type: object
      description: Holds the transaction as it then stood.
      required: [id, type, timestamp, origin, data]
      properties:
        id: { $ref: "#/components/schemas/EventID" }
        type: { type: string, enum: [transaction.received, transaction.needs_review, transaction.updated] }
        timestamp: { $ref: "#/components/schemas/Time" }
        origin: { $ref: "#/components/schemas/Origin" }
        data: { $ref: "#/components/schemas/Transaction" }

    CustomerEvent:
      type: object
      description: Holds the customer as they then stood.
      required: [id, type, timestamp, origin, data]
      properties:
        id: { $ref: "#/components/schemas/EventID" }
        type: { type: string, enum: [customer.payment_received, customer.due] }
        timestamp: { $ref: "#/components/schemas/Time" }
        origin: { $ref: "#/components/schemas/Origin" }
        data: { $ref: "#/components/schemas/Payer" }

    CustomEvent:
      type: object
      description: Holds the shop's own data.
      required: [id, type, timestamp, origin, data]
      properties:
        id: { $ref: "#/components/schemas/EventID" }
        type: { type: string, pattern: '^custom\.' }
        timestamp: { $ref: "#/components/schemas/Time" }
        origin: { $ref: "#/components/schemas/Origin" }
        data: { type: object }

    Rule:
      type: object
      required: [when, do]
      properties:
        name: { type: string, description: "Left out, the one in the address." }
        enabled: { type: boolean, default: true }
        when:
          description: The type of event that starts it, or several.
          oneOf: [{ type: string }, { type: array, items: { type: string } }]
        before: { type: string, description: "For `order.due` and `customer.due`: how long before, such as 30m, 24h or 2d." }
        after: { type: string, description: How long to wait after the event. }
        if: { type: string, description: "A condition, checked when the run starts." }
        do: { type: array, minItems: 1, maxItems: 10, items: { $ref: "#/components/schemas/Action" } }

    Action:
      type: object
      description: Has one field. Its texts are templates in a rule, and filled in in a run.
      properties:
        telegram:
          type: object
          required: [text]
          properties:
            text: { type: string }
            chat: { type: string }
        zalo:
          type: object
          required: [template]
          properties:
            template: { type: string }
            data: { type: object, nullable: true }
            phone: { type: string }
            oa: { type: string }
        sheet:
          type: object
          required: [spreadsheet, tab, row]
          properties:
            spreadsheet: { type: string }
            tab: { type: string }
            key: { type: string, description: One of the row's headers. Each value of it keeps one row. }
            row: { type: object, nullable: true }
        http:
          type: object
          required: [endpoint]
          properties:
            endpoint: { type: string, description: The name of an endpoint in the settings. }
            method: { type: string }
            path: { type: string }
            body: { description: "Left out, the event is sent." }
        zalo_bot:
          type: object
          required: [text]
          properties:
            text: { type: string }
            chat: { type: string }
        email:
          type: object
          required: [subject, text]
          properties:
            subject: { type: string }
            text: { type: string }
            to: { type: string, description: "One address. Left out, the order's customer." }
        create_order:
          type: object
          description: The fields of a new order, each read as an import reads it. Left out, the reference is the event's id.
          required: [amount]
          additionalProperties: true
          properties:
            amount: { description: "Such as 1500000 or 1tr5." }
        cancel_order: { type: object }

    Preview:
      type: object
      required: [event_type, made_up, would_run, reason, actions]
      properties:
        event_type: { type: string }
        order_code: { type: string }
        transaction_id: { type: integer, format: int64 }
        made_up: { type: boolean, description: The shop had no example to use. }
        would_run: { type: boolean }
        reason: { type: string }
        reason_code: { $ref: "#/components/schemas/ReasonCode" }
        actions:
          type: array
          items:
            type: object
            required: [type, sent, reason]
            properties:
              type: { type: string }
              sent: { $ref: "#/components/schemas/Action" }
              reason: { type: string }
              reason_code: { $ref: "#/components/schemas/ReasonCode" }

    Run:
      type: object
      required: [id, rule, status, reason, event_id, event_type, order_code, transaction_id, test, created_at, start_at, needs_person, actions]
      properties:
        id: { type: integer, format: int64 }
        rule: { type: string }
        status: { $ref: "#/components/schemas/RunStatus" }
        reason: { type: string }
        reason_code: { $ref: "#/components/schemas/ReasonCode" }
        event_id: { type: string }
        event_type: { type: string }
        order_code: { type: string, nullable: true }
        transaction_id: { type: integer, format: int64, nullable: true }
        customer_code: { type: string, description: For a customer's own event. }
        test: { type: boolean, description: "A person asked for it, to try the rule." }
        created_at: { $ref: "#/components/schemas/Time" }
        start_at: { $ref: "#/components/schemas/Time" }
        needs_person: { type: boolean }
        actions:
          type: array
          description: None until the run has started.
          items:
            type: object
            required: [number, type, status, sent, answer, reason, retries, task_id]
            properties:
              number: { type: integer, description: "Its place in the rule's `do`, from 0." }
              type: { type: string, enum: [telegram, zalo_bot, zalo, email, sheet, http, create_order, cancel_order] }
              status: { $ref: "#/components/schemas/RunStatus" }
              sent: { $ref: "#/components/schemas/Action" }
              answer: { type: string }
              reason: { type: string }
              reason_code: { $ref: "#/components/schemas/ReasonCode" }
              retries: { type: integer, description: How often a person has asked for it again. }
              task_id: { type: integer, format: int64, nullable: true }
              order_code: { type: string, description: "The order that `create_order` made, or found already made." }

    Amounts:
      type: object
      required: [amount, deposit]
      properties:
        amount: { $ref: "#/components/schemas/Amount" }
        deposit: { $ref: "#/components/schemas/Deposit" }

    Receipt:
      type: object
      required: [id, status]
      properties:
        id: { type: integer, format: int64 }
        status: { $ref: "#/components/schemas/TaskStatus" }

    Task:
      type: object
      required: [id, kind, lane, status, cancelled, payload, retry_count, run_at, created_at, errors]
      properties:
        id: { type: integer, format: int64 }
        kind: { type: string }
        lane: { type: string, description: The destination whose pace and outages it shares. }
        status: { $ref: "#/components/schemas/TaskStatus" }
        answer: { type: string, description: What the destination said. }
        held: { type: string, description: Why its lane is closed. }
        cancelled: { type: boolean, description: A cancelled task has the status `failed`. }
        payload: { description: As it was queued. }
        retry_count: { type: integer }
        run_at: { $ref: "#/components/schemas/Time" }
        created_at: { $ref: "#/components/schemas/Time" }
        errors:
          type: array
          description: The last ten, oldest first, until the task completes.
          items:
            type: object
            required: [at, message]
            properties:
              at: { $ref: "#/components/schemas/Time" }
              message: { type: string }
              code: { type: string, description: Of a cause that Tingting knows. }

    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            code:
              type: string
              description: |
                Stable, for programs. A value that is refused has `invalid_` and its field's name, such as `invalid_amount`. The others:

                | Status | Codes |
                |---|---|
                | 400 | `malformed_json`, `incomplete_body`, `missing_field`, `unknown_field`, `wrong_type`, `unknown_parameter`, `nothing_to_change`, `allocations_exceed_amount`, `too_many_plans`, `unknown_kind`, `kind_off`, `invalid_rule` |
                | 401 | `unauthorized`, `not_authentic`, `stale_signature` |
                | 404 | `unknown_route`, `unknown_order`, `unknown_customer`, `unknown_transaction`, `unknown_event`, `unknown_rule`, `unknown_run`, `unknown_task`, `unknown_oa`, `feature_off`, `gateway_off`, `zalo_off` |
                | 405 | `wrong_method` |
                | 409 | `reference_taken`, `code_taken`, `idempotency_key_reused`, `order_changed`, `customer_changed`, `settled_meanwhile`, `order_cancelled`, `order_not_cancelled`, `nothing_to_keep`, `refund_exceeds_paid`, `refund_exceeds_credit`, `fully_allocated`, `still_matching`, `wrong_state`, `rule_off`, `run_changed`, `confirmation_required` |
                | 413 | `body_too_large`, `export_too_large` |
                | 500 | `internal_error` |
                | 502 | `zalo_no_answer`, `answer_too_large` |
                | 503 | `database_unavailable`, `settings_unusable`, `token_expiring`, `token_lost`, `token_exported`, `token_unreadable`, `zalo_unreachable` |
            message: { type: string, description: "Names the cause, for people." }
