# Written from the code by `npx vitest run deploy/helm --update`.
scopes:
  - browser.profile.read
  - browser.act
  - web.read
  - project.read
  - project.write
  - schedule.read
  - schedule.write
  - conversation.read
  - conversation.write
services:
  gateway:
    certificate: gateway.errand.internal
    role: errand_gateway
    calls:
      - browser
      - consent
      - messenger
      - run-worker
      - scheduler
  scheduler:
    certificate: scheduler.errand.internal
    role: errand_scheduler
    calls:
      - consent
    nats:
      publish:
        - event.occurrences
        - event.notices
        - receipt.browser.sign-ins-for-tasks
        - $JS.API.STREAM.CREATE.sign-ins-for-tasks
        - $JS.API.CONSUMER.*.sign-ins-for-tasks.>
        - $JS.API.CONSUMER.DURABLE.CREATE.sign-ins-for-tasks.*
        - $JS.API.CONSUMER.MSG.NEXT.sign-ins-for-tasks.*
        - $JS.ACK.sign-ins-for-tasks.scheduler.*.*.*.*.*
        - $JS.ACK.*.*.sign-ins-for-tasks.scheduler.*.*.*.*.>
        - receipt.run-worker.outcomes
        - $JS.API.STREAM.CREATE.outcomes
        - $JS.API.CONSUMER.*.outcomes.>
        - $JS.API.CONSUMER.DURABLE.CREATE.outcomes.*
        - $JS.API.CONSUMER.MSG.NEXT.outcomes.*
        - $JS.ACK.outcomes.scheduler.*.*.*.*.*
        - $JS.ACK.*.*.outcomes.scheduler.*.*.*.*.>
      subscribe:
        - inbox.scheduler.>
        - receipt.scheduler.*
  consent:
    certificate: consent.errand.internal
    role: errand_consent
    calls:
      - scheduler
    nats:
      publish:
        - event.admissions
        - event.waits
        - event.deletions
        - event.waits-for-channels
        - event.deletions-for-channels
      subscribe:
        - inbox.consent.>
        - receipt.consent.*
  run-worker:
    certificate: run-worker.errand.internal
    role: errand_run_worker
    calls:
      - browser
      - consent
      - scheduler
    nats:
      publish:
        - receipt.scheduler.occurrences
        - $JS.API.STREAM.CREATE.occurrences
        - $JS.API.CONSUMER.*.occurrences.>
        - $JS.API.CONSUMER.DURABLE.CREATE.occurrences.*
        - $JS.API.CONSUMER.MSG.NEXT.occurrences.*
        - $JS.ACK.occurrences.run-worker.*.*.*.*.*
        - $JS.ACK.*.*.occurrences.run-worker.*.*.*.*.>
        - receipt.scheduler.notices
        - $JS.API.STREAM.CREATE.notices
        - $JS.API.CONSUMER.*.notices.>
        - $JS.API.CONSUMER.DURABLE.CREATE.notices.*
        - $JS.API.CONSUMER.MSG.NEXT.notices.*
        - $JS.ACK.notices.run-worker.*.*.*.*.*
        - $JS.ACK.*.*.notices.run-worker.*.*.*.*.>
        - receipt.consent.admissions
        - $JS.API.STREAM.CREATE.admissions
        - $JS.API.CONSUMER.*.admissions.>
        - $JS.API.CONSUMER.DURABLE.CREATE.admissions.*
        - $JS.API.CONSUMER.MSG.NEXT.admissions.*
        - $JS.ACK.admissions.run-worker.*.*.*.*.*
        - $JS.ACK.*.*.admissions.run-worker.*.*.*.*.>
        - receipt.consent.waits
        - $JS.API.STREAM.CREATE.waits
        - $JS.API.CONSUMER.*.waits.>
        - $JS.API.CONSUMER.DURABLE.CREATE.waits.*
        - $JS.API.CONSUMER.MSG.NEXT.waits.*
        - $JS.ACK.waits.run-worker.*.*.*.*.*
        - $JS.ACK.*.*.waits.run-worker.*.*.*.*.>
        - receipt.consent.deletions
        - $JS.API.STREAM.CREATE.deletions
        - $JS.API.CONSUMER.*.deletions.>
        - $JS.API.CONSUMER.DURABLE.CREATE.deletions.*
        - $JS.API.CONSUMER.MSG.NEXT.deletions.*
        - $JS.ACK.deletions.run-worker.*.*.*.*.*
        - $JS.ACK.*.*.deletions.run-worker.*.*.*.*.>
        - receipt.browser.sign-ins
        - $JS.API.STREAM.CREATE.sign-ins
        - $JS.API.CONSUMER.*.sign-ins.>
        - $JS.API.CONSUMER.DURABLE.CREATE.sign-ins.*
        - $JS.API.CONSUMER.MSG.NEXT.sign-ins.*
        - $JS.ACK.sign-ins.run-worker.*.*.*.*.*
        - $JS.ACK.*.*.sign-ins.run-worker.*.*.*.*.>
        - event.outcomes
        - event.notices-for-channels
        - signal.run-worker.*
      subscribe:
        - inbox.run-worker.>
        - receipt.run-worker.*
        - signal.run-worker.*
  browser:
    certificate: browser.errand.internal
    role: errand_browser
    calls:
      - consent
    nats:
      publish:
        - event.sign-ins
        - event.sign-ins-for-tasks
      subscribe:
        - inbox.browser.>
        - receipt.browser.*
  messenger:
    certificate: messenger.errand.internal
    role: errand_messenger
    calls:
      - consent
    nats:
      publish:
        - receipt.run-worker.notices-for-channels
        - $JS.API.STREAM.CREATE.notices-for-channels
        - $JS.API.CONSUMER.*.notices-for-channels.>
        - $JS.API.CONSUMER.DURABLE.CREATE.notices-for-channels.*
        - $JS.API.CONSUMER.MSG.NEXT.notices-for-channels.*
        - $JS.ACK.notices-for-channels.messenger.*.*.*.*.*
        - $JS.ACK.*.*.notices-for-channels.messenger.*.*.*.*.>
        - receipt.consent.waits-for-channels
        - $JS.API.STREAM.CREATE.waits-for-channels
        - $JS.API.CONSUMER.*.waits-for-channels.>
        - $JS.API.CONSUMER.DURABLE.CREATE.waits-for-channels.*
        - $JS.API.CONSUMER.MSG.NEXT.waits-for-channels.*
        - $JS.ACK.waits-for-channels.messenger.*.*.*.*.*
        - $JS.ACK.*.*.waits-for-channels.messenger.*.*.*.*.>
        - receipt.consent.deletions-for-channels
        - $JS.API.STREAM.CREATE.deletions-for-channels
        - $JS.API.CONSUMER.*.deletions-for-channels.>
        - $JS.API.CONSUMER.DURABLE.CREATE.deletions-for-channels.*
        - $JS.API.CONSUMER.MSG.NEXT.deletions-for-channels.*
        - $JS.ACK.deletions-for-channels.messenger.*.*.*.*.*
        - $JS.ACK.*.*.deletions-for-channels.messenger.*.*.*.*.>
      subscribe:
        - inbox.messenger.>
        - receipt.messenger.*
