Feature: Expense claims on BPMN and DMN

  Background:
    Given the models "../expenses/claim.bpmn" and "../expenses/approver.dmn"
    And "ada" is in the group "managers"
    And "${reminderMail}" is mocked to do nothing
    And "pay" is mocked to return:
      | transferId | T-1 |

  Scenario: A manager approves after a reminder
    When "kim" starts the "claim" process with:
      | amount   | 300   |
      | category | books |
    Then "Review the claim" is offered to the group "managers"
    When 3 days pass
    Then "Remind the approver" was visited
    When "kim" completes "Review the claim"
    Then that is rejected
    When "ada" completes "Review the claim" with:
      | approved | true |
    Then the process ended in "Claim paid"
    And variable "transferId" is "T-1"

  Scenario: A closed account goes back to the claimant
    Given "pay" is mocked to throw "ACCOUNT_CLOSED"
    When "kim" starts the "claim" process with:
      | amount   | 20    |
      | category | books |
    Then the process waits at "Give another account"
    And "Give another account" is assigned to "kim"

  Scenario Outline: <amount> for books goes to <approver>
    When the decision "approver" is evaluated with:
      | amount   | <amount> |
      | category | books    |
    Then the result is "<approver>"

    Examples:
      | amount | approver |
      | 20     | nobody   |
      | 300    | managers |
