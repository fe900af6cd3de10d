$id: schema:messages/mail
properties:
  schema: string
  to: !required { type: string, format: email }
  text: !required string
