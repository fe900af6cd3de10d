name: expense-claim
version: '1.0'
title: Expense claim

actors:
  employee:
    properties:
      email: !format email
  manager:
    role: manager

vars:
  amount: number
  purpose: string
  reason: string

actions:
  submit:
    actor: employee
    response:
      properties:
        amount: !required { type: number, exclusiveMinimum: 0 }
        purpose: !required string
        email: !required { type: string, format: email }
    update:
      - { set: vars.amount, value: !ref current.response.amount }
      - { set: vars.purpose, value: !ref current.response.purpose }
      - { set: current.actor.email, value: !ref current.response.email }
  decline:
    actor: manager
    response: string
    update: vars.reason
  pay:
    actor: service:bank
    response: !pattern '^TX-\d+$'
    update:
      set: result
      value: !ref '{ transfer: current.response, amount: vars.amount }'

states:
  initial:
    transitions:
      - { on: submit, if: !ref 'vars.amount <= `50`', goto: paying }
      - { on: submit, goto: reviewing }
  reviewing:
    instructions:
      manager: !tpl 'Review {{ vars.amount }} EUR for {{ vars.purpose }}.'
    transitions:
      - { on: approve, by: manager, goto: paying }
      - { on: decline, goto: (declined) }
      - { after: 14 days, goto: (expired) }
  paying:
    on: pay
    by: service:bank
    goto: (paid)
  (declined):
    notify:
      service: mail
      message:
        schema: messages/mail
        to: !ref actors.employee.email
        text: !tpl 'Your claim was declined: {{ vars.reason }}'
