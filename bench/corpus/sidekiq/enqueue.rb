# frozen_string_literal: true

# Starts a billing run: `enqueue.rb COUNT`.

require 'logger'
require_relative 'jobs'

FIRST_INVOICE = 48_200

logger = Logger.new($stdout)
Integer(ARGV.fetch(0)).times do |index|
  enqueue(RenderInvoiceJob, "INV-#{FIRST_INVOICE + index}", logger)
end
