Feature: Expense claims

  Background:
    Given the process is created from the "expense-claim" scenario
    And "Ann" is the "employee" actor
    And "Max" is the "manager" actor

  Scenario Outline: A claim of <amount> EUR goes to <state>
    When "Ann" does "submit" with:
      """yaml
      { amount: <amount>, purpose: a train ticket, email: ann@example.com }
      """
    Then the process is in "<state>"

    Examples:
      | amount | state     |
      | 50     | paying    |
      | 50.01  | reviewing |

  Scenario: A claim needs an amount above zero
    When "Ann" does "submit" with:
      """yaml
      { amount: 0, purpose: nothing, email: ann@example.com }
      """
    Then the last event is skipped with "Response is invalid: data/amount must be > 0"

  Rule: The manager reviews large claims

    Background:
      When "Ann" does "submit" with:
        """yaml
        { amount: 240, purpose: a hotel, email: ann@example.com }
        """

    Scenario: Approved and paid
      Then actor "manager" has instructions "Review 240 EUR for a hotel."
      When "Max" does "approve"
      Then service "bank" is notified
      When the "bank" service does "pay" with "TX-1"
      Then the process ended in "paid" with:
        """yaml
        { transfer: TX-1, amount: 240 }
        """

    Scenario: Declined, with a mail that gives the reason
      When "Max" does "decline" with "no receipt"
      Then service "mail" is notified with:
        """yaml
        schema: messages/mail
        to: ann@example.com
        text: 'Your claim was declined: no receipt'
        """

    Scenario: The employee cannot approve
      When "Ann" does "approve"
      Then the last event is skipped
      And the process is in "reviewing"

    Scenario: Nobody reviews it
      When 2 weeks pass
      Then the process ended in "expired"
