# frozen_string_literal: true

# The jobs of a billing run. Sleeps stand in for rendering and mailing.

require 'sidekiq'

SLOWDOWN = Float(ENV.fetch('SLOWDOWN', 1))
JITTER = (0.75..1.25).freeze

$stdout.sync = true

# Debian pairs this Sidekiq with a newer Redis client, which warns at every call.
Redis.silence_deprecations = true

def work(usual_seconds)
  sleep(usual_seconds * SLOWDOWN * rand(JITTER))
end

def enqueue(job_class, invoice, logger)
  jid = job_class.perform_async(invoice)
  queue = job_class.get_sidekiq_options['queue']
  logger.info("Enqueued #{job_class} (Job ID: #{jid}) to #{queue} with arguments: #{invoice}")
end

# Renders an invoice, then has it sent.
class RenderInvoiceJob
  include Sidekiq::Worker

  SECONDS = 0.8

  def perform(invoice)
    work(SECONDS)
    enqueue(SendInvoiceJob, invoice, logger)
  end
end

# Mails a rendered invoice.
class SendInvoiceJob
  include Sidekiq::Worker
  sidekiq_options queue: 'mailers'

  SECONDS = 1.2

  def perform(_invoice)
    work(SECONDS)
  end
end
